package controller

import (
	"context"
	"crypto/ed25519"
	"crypto/rand"
	"crypto/tls"
	"crypto/x509"
	"crypto/x509/pkix"
	"encoding/pem"
	"errors"
	"fmt"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	typedcorev1 "k8s.io/client-go/kubernetes/typed/core/v1"

	"github.com/netdrill/netdrill/fixtures/agent/wire"
)

// controllerKey is the one entry of the Secret that agents are not given, so that none can order another.
const controllerKey = "controller.key"

// keys are how the controller and its agents know each other.
type keys struct {
	tls *tls.Config
	// secret holds them. It owns what the controller makes, which so goes when the chart does.
	secret metav1.OwnerReference
}

// provideKeys fills the Secret, which the chart leaves empty so that a manifest holds no key and is the same each time.
func provideKeys(ctx context.Context, secrets typedcorev1.SecretInterface) (keys, error) {
	secret, err := secrets.Get(ctx, Name, metav1.GetOptions{})
	if err == nil && len(secret.Data) == 0 {
		secret.Data, err = newKeys()
		if err == nil {
			secret, err = secrets.Update(ctx, secret, metav1.UpdateOptions{})
		}
	}
	if err != nil {
		return keys{}, fmt.Errorf("provide the keys: %w", err)
	}
	config, err := clientConfig(secret.Data)
	if err != nil {
		return keys{}, fmt.Errorf("read the keys in the Secret %s: %w", Name, err)
	}
	return keys{tls: config, secret: metav1.OwnerReference{APIVersion: "v1", Kind: "Secret", Name: secret.Name, UID: secret.UID}}, nil
}

func clientConfig(files map[string][]byte) (*tls.Config, error) {
	own, err := tls.X509KeyPair(files[wire.ControllerCertificate], files[controllerKey])
	if err != nil {
		return nil, err
	}
	agents := x509.NewCertPool()
	if !agents.AppendCertsFromPEM(files[wire.AgentCertificate]) {
		return nil, errors.New(wire.AgentCertificate + " holds no certificate")
	}
	return &tls.Config{MinVersion: tls.VersionTLS13, Certificates: []tls.Certificate{own}, RootCAs: agents, ServerName: wire.ServerName}, nil
}

func newKeys() (files map[string][]byte, err error) {
	files = map[string][]byte{}
	files[wire.AgentCertificate], files[wire.AgentKey], err = selfSigned(wire.ServerName, x509.ExtKeyUsageServerAuth)
	if err != nil {
		return nil, err
	}
	files[wire.ControllerCertificate], files[controllerKey], err = selfSigned("controller.netdrill.test", x509.ExtKeyUsageClientAuth)
	return files, err
}

// selfSigned returns a certificate that is valid at any time. The other side trusts just this one, and a monitor must not
// go silent over a date, or a node's wrong clock.
func selfSigned(name string, usage x509.ExtKeyUsage) (certificate, key []byte, err error) {
	public, private, err := ed25519.GenerateKey(nil)
	if err != nil {
		return nil, nil, err
	}
	template := &x509.Certificate{
		Subject: pkix.Name{CommonName: name}, DNSNames: []string{name},
		NotBefore: time.Unix(0, 0), NotAfter: time.Date(9999, time.December, 31, 23, 59, 59, 0, time.UTC),
		KeyUsage: x509.KeyUsageDigitalSignature, ExtKeyUsage: []x509.ExtKeyUsage{usage},
	}
	certificate, err = x509.CreateCertificate(rand.Reader, template, template, public, private)
	if err != nil {
		return nil, nil, err
	}
	key, err = x509.MarshalPKCS8PrivateKey(private)
	return pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: certificate}), pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: key}), err
}
