apiVersion: apps/v1
kind: StatefulSet
metadata:
  name: idiolect-trainer
spec:
  serviceName: idiolect
  podManagementPolicy: Parallel
  selector:
    matchLabels: { app.kubernetes.io/component: trainer }
  template:
    metadata:
      labels: { app.kubernetes.io/component: trainer }
    spec:
      enableServiceLinks: false # their variables would start with IDIOLECT_, and be no settings
      automountServiceAccountToken: false
      terminationGracePeriodSeconds: 120 # to save the training state and upload it
      securityContext: { runAsNonRoot: true, fsGroup: 65532, seccompProfile: { type: RuntimeDefault } }
      tolerations:
        - { key: nvidia.com/gpu, operator: Exists, effect: NoSchedule }
      containers:
        - name: trainer
          image: idiolect-trainer
          envFrom:
            - configMapRef: { name: idiolect }
            - secretRef: { name: idiolect }
          env:
            - { name: IDIOLECT_TRAIN_DEVICE, value: cuda }
          ports:
            - { name: http, containerPort: 7373 }
          livenessProbe: { httpGet: { path: /healthz, port: http }, timeoutSeconds: 5, failureThreshold: 6 }
          readinessProbe: { httpGet: { path: /readyz, port: http }, timeoutSeconds: 5 }
          resources:
            requests: { cpu: "4", memory: 12Gi }
            limits: { memory: 16Gi, nvidia.com/gpu: 1 }
          securityContext: { allowPrivilegeEscalation: false, capabilities: { drop: [ALL] } }
          volumeMounts:
            - { name: data, mountPath: /data }
  # The volume holds only caches: the index, models and fetched checkpoints. Keeping it makes a restart quick.
  volumeClaimTemplates:
    - metadata: { name: data }
      spec: { accessModes: [ReadWriteOnce], resources: { requests: { storage: 50Gi } } }
