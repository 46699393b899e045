package httpapi

import (
	"crypto/tls"
	"fmt"
	"sync/atomic"
)

// serverTLS is nil without a certificate. It reads the files for each connection, so a renewed one needs no restart.
func serverTLS(certFile, keyFile string) (*tls.Config, error) {
	if certFile == "" {
		return nil, nil
	}
	var latest atomic.Pointer[tls.Certificate]
	load := func() error {
		certificate, err := tls.LoadX509KeyPair(certFile, keyFile)
		if err == nil {
			latest.Store(&certificate)
		}
		return err
	}
	if err := load(); err != nil {
		return nil, fmt.Errorf("cannot load the server's certificate (%w): check http.cert_file and http.key_file", err)
	}
	return &tls.Config{MinVersion: tls.VersionTLS12, GetCertificate: func(*tls.ClientHelloInfo) (*tls.Certificate, error) {
		_ = load() // the two files do not match while they are being replaced
		return latest.Load(), nil
	}}, nil
}
