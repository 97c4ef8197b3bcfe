package image

import (
	"io"
	"log"
	"net/http/httptest"
	"path/filepath"
	"testing"

	"github.com/google/go-containerregistry/pkg/name"
	"github.com/google/go-containerregistry/pkg/registry"
	v1 "github.com/google/go-containerregistry/pkg/v1"
	"github.com/google/go-containerregistry/pkg/v1/empty"
	"github.com/google/go-containerregistry/pkg/v1/mutate"
	"github.com/google/go-containerregistry/pkg/v1/remote"
	"github.com/google/go-containerregistry/pkg/v1/tarball"
	. "github.com/onsi/gomega"
)

func TestAPushedNameLeadsEachArchitectureToItsOwnImage(t *testing.T) {
	g := NewWithT(t)
	t.Setenv("DOCKER_CONFIG", t.TempDir())
	server := httptest.NewServer(registry.New(registry.Logger(log.New(io.Discard, "", 0))))
	defer server.Close()
	tag, err := name.NewTag(server.Listener.Addr().String() + "/netdrill:v1")
	g.Expect(err).NotTo(HaveOccurred())
	var archives []Archive
	for _, architecture := range Architectures() {
		image, err := mutate.ConfigFile(empty.Image, &v1.ConfigFile{OS: "linux", Architecture: architecture})
		g.Expect(err).NotTo(HaveOccurred())
		archive := Archive{Path: filepath.Join(t.TempDir(), "image.tar")}
		g.Expect(tarball.WriteToFile(archive.Path, tag, image)).To(Succeed())
		archives = append(archives, archive)
	}

	pushed, err := Push(t.Context(), tag, archives)
	g.Expect(pushed, err).To(HavePrefix(tag.Name() + "@sha256:"))
	digest, err := name.NewDigest(pushed)
	g.Expect(err).NotTo(HaveOccurred())
	for _, architecture := range Architectures() {
		image, err := remote.Image(digest, remote.WithPlatform(v1.Platform{OS: "linux", Architecture: architecture}))
		g.Expect(err).NotTo(HaveOccurred())
		g.Expect(image.ConfigFile()).To(HaveField("Architecture", architecture))
	}
}
