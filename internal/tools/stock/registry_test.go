//go:build engine && linux

package stock

import (
	"crypto/tls"
	"io"
	"log"
	"net"
	"net/http"
	"net/http/httptest"
	"slices"
	"testing"

	"github.com/google/go-containerregistry/pkg/name"
	"github.com/google/go-containerregistry/pkg/registry"
	v1 "github.com/google/go-containerregistry/pkg/v1"
	"github.com/google/go-containerregistry/pkg/v1/empty"
	"github.com/google/go-containerregistry/pkg/v1/mutate"
	"github.com/google/go-containerregistry/pkg/v1/random"
	"github.com/google/go-containerregistry/pkg/v1/remote"
	"github.com/google/go-containerregistry/pkg/v1/tarball"
	"github.com/google/go-containerregistry/pkg/v1/types"
	. "github.com/onsi/gomega"
	"k8s.io/client-go/util/cert"

	"github.com/netdrill/netdrill/internal/provider/image"
)

// proxyAddress is where an engine under test finds the registry, on its own loopback.
const proxyAddress = "127.0.0.1:5000"

var registryHosts = []string{"registry-1.docker.io", "ghcr.io", "quay.io"}

// engineEnvironment has an engine ask the proxy for everything, and trust the certificate in a file.
func engineEnvironment(certificateFile string) []string {
	return []string{"HTTP_PROXY=http://" + proxyAddress, "HTTPS_PROXY=http://" + proxyAddress, "SSL_CERT_FILE=" + certificateFile}
}

// lookalikeRegistry answers under the public registries' names, as an HTTPS proxy that leads nowhere else.
// A mirror would not do, as the engine asks those only for Docker Hub's images.
type lookalikeRegistry struct {
	server      *httptest.Server
	certificate []byte
}

func serveRegistry(t *testing.T, images []image.Archive) lookalikeRegistry {
	t.Helper()
	g := NewWithT(t)
	certificate, key, err := cert.GenerateSelfSignedCertKey("127.0.0.1", nil, registryHosts)
	g.Expect(err).NotTo(HaveOccurred())
	pair, err := tls.X509KeyPair(certificate, key)
	g.Expect(err).NotTo(HaveOccurred())
	server := httptest.NewUnstartedServer(registry.New(
		registry.Logger(log.New(io.Discard, "", 0)), registry.WithBlobHandler(registry.NewDiskBlobHandler(t.TempDir()))))
	server.TLS = &tls.Config{Certificates: []tls.Certificate{pair}}
	server.StartTLS()
	t.Cleanup(server.Close)

	r := lookalikeRegistry{server: server, certificate: certificate}
	for _, archive := range images {
		r.push(t, archive)
	}
	return r
}

// push stores an image as the second of two platforms, so that taking the first, or all, goes wrong as it would for a user.
func (r lookalikeRegistry) push(t *testing.T, archive image.Archive) {
	t.Helper()
	g := NewWithT(t)
	ours, err := tarball.ImageFromPath(archive.Path, nil)
	g.Expect(err).NotTo(HaveOccurred())
	config, err := ours.ConfigFile()
	g.Expect(err).NotTo(HaveOccurred())
	foreign, err := random.Image(1024, 1)
	g.Expect(err).NotTo(HaveOccurred())
	index := mutate.AppendManifests(mutate.IndexMediaType(empty.Index, types.DockerManifestList),
		mutate.IndexAddendum{Add: foreign, Descriptor: v1.Descriptor{Platform: &v1.Platform{OS: "linux", Architecture: "s390x"}}},
		mutate.IndexAddendum{Add: ours, Descriptor: v1.Descriptor{Platform: config.Platform()}},
	)

	public, err := name.NewTag(archive.Name)
	g.Expect(err).NotTo(HaveOccurred())
	local, err := name.NewTag(r.server.Listener.Addr().String() + "/" + public.RepositoryStr() + ":" + public.TagStr())
	g.Expect(err).NotTo(HaveOccurred())
	g.Expect(remote.WriteIndex(local, index, remote.WithContext(t.Context()), remote.WithTransport(r.server.Client().Transport))).To(Succeed())
}

// serveProxy answers on a listener until the test ends.
func (r lookalikeRegistry) serveProxy(t *testing.T, listener net.Listener) {
	t.Helper()
	proxy := &http.Server{Handler: http.HandlerFunc(r.tunnel)}
	go proxy.Serve(listener) //nolint:errcheck // it always ends in an error, when it is closed
	t.Cleanup(func() { proxy.Close() })
}

func (r lookalikeRegistry) tunnel(w http.ResponseWriter, request *http.Request) {
	if request.Method != http.MethodConnect || !slices.Contains(registryHosts, request.URL.Hostname()) {
		http.Error(w, "only the registries are here", http.StatusForbidden)
		return
	}
	server, err := new(net.Dialer).DialContext(request.Context(), "tcp", r.server.Listener.Addr().String())
	if err != nil {
		http.Error(w, err.Error(), http.StatusBadGateway)
		return
	}
	defer server.Close()
	engine, _, err := http.NewResponseController(w).Hijack()
	if err != nil {
		http.Error(w, err.Error(), http.StatusInternalServerError)
		return
	}
	defer engine.Close()
	// A tunnel that breaks shows as a failed pull.
	_, _ = io.WriteString(engine, "HTTP/1.1 200 OK\r\n\r\n")
	go func() {
		_, _ = io.Copy(server, engine)
		server.Close()
	}()
	_, _ = io.Copy(engine, server)
}
