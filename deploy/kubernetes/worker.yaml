apiVersion: apps/v1
kind: StatefulSet
metadata:
  name: idiolect-worker
spec:
  serviceName: idiolect
  podManagementPolicy: Parallel
  selector:
    matchLabels: { app.kubernetes.io/component: worker }
  template:
    metadata:
      labels: { app.kubernetes.io/component: worker }
    spec:
      enableServiceLinks: false # their variables would start with IDIOLECT_, and be no settings
      automountServiceAccountToken: false
      terminationGracePeriodSeconds: 330 # longer than shutdown.timeout, so that paid requests finish
      securityContext: { runAsNonRoot: true, fsGroup: 65532, seccompProfile: { type: RuntimeDefault } }
      containers:
        - name: worker
          image: idiolect-worker
          envFrom:
            - configMapRef: { name: idiolect }
            - secretRef: { name: idiolect }
          ports:
            - { name: http, containerPort: 7373 }
          livenessProbe: { httpGet: { path: /healthz, port: http }, timeoutSeconds: 5, failureThreshold: 6 }
          readinessProbe: { httpGet: { path: /readyz, port: http }, timeoutSeconds: 5 }
          resources:
            requests: { cpu: "2", memory: 4Gi }
            limits: { memory: 6Gi }
          securityContext: { allowPrivilegeEscalation: false, capabilities: { drop: [ALL] } }
          volumeMounts:
            - { name: data, mountPath: /data }
  # The volume holds only caches: the index, models and fetched checkpoints. Keeping it makes a restart quick.
  volumeClaimTemplates:
    - metadata: { name: data }
      spec: { accessModes: [ReadWriteOnce], resources: { requests: { storage: 20Gi } } }
---
apiVersion: v1
kind: Service
metadata:
  name: idiolect
spec:
  selector: { app.kubernetes.io/component: worker }
  ports:
    - { name: http, port: 7373, targetPort: http }
