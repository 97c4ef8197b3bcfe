package image

import (
	"context"
	"crypto/sha256"
	"fmt"
	"io"
	"net/http"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"time"
)

const (
	calicoManifest  = "https://raw.githubusercontent.com/projectcalico/calico/v3.32.2/manifests/calico.yaml"
	calicoSHA256    = "a8c828a06a87c629a282ebbc424895b77f3a030251993e41ea400a743675bb02"
	downloadTimeout = time.Minute
)

var imageField = regexp.MustCompile(`(?m)^[ -]*image: "?([^\s"]+)`)

// calico downloads the manifest at once, since that says which images to pull.
func (b Builder) calico(ctx context.Context, url, sum string) (network Network, goals []*artifact, err error) {
	manifest := &artifact{
		Entry: b.Store.Entry("calico-manifest", sum), task: "download Calico's manifest", estimate: time.Second,
		build: func(ctx context.Context, dir string) error {
			return download(ctx, url, sum, filepath.Join(dir, path.Base(url)))
		},
	}
	if err := b.make(ctx, manifest); err != nil {
		return network, nil, err
	}
	network.Manifest = manifest.File(path.Base(url))
	text, err := os.ReadFile(network.Manifest)
	for _, field := range imageField.FindAllStringSubmatch(string(text), -1) {
		component, _, _ := strings.Cut(path.Base(field[1]), ":")
		if image, pulled := b.officialImage("calico-"+component, field[1]); !slices.Contains(network.Images, image) {
			network.Images = append(network.Images, image)
			goals = append(goals, pulled)
		}
	}
	return network, goals, err
}

func download(ctx context.Context, url, sum, file string) error {
	ctx, cancel := context.WithTimeout(ctx, downloadTimeout)
	defer cancel()
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, url, nil)
	if err != nil {
		return err
	}
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return err
	}
	defer response.Body.Close()
	if response.StatusCode != http.StatusOK {
		return fmt.Errorf("%s: %s", url, response.Status)
	}
	body, err := io.ReadAll(response.Body)
	if err != nil {
		return err
	}
	if got := fmt.Sprintf("%x", sha256.Sum256(body)); got != sum {
		return fmt.Errorf("%s has the SHA-256 %s, and not the pinned %s", url, got, sum)
	}
	return os.WriteFile(file, body, 0o644)
}
