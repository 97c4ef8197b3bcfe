package netdrill_test

import (
	"io/fs"
	"strings"
	"testing"

	. "github.com/onsi/gomega"

	"github.com/netdrill/netdrill"
	"github.com/netdrill/netdrill/internal/base/command"
)

func TestControllerSourceHasAllThatItImports(t *testing.T) {
	g := NewWithT(t)
	const files = `{{if and .Module .Module.Main}}{{range .GoFiles}}{{$.ImportPath}}/{{.}} {{end}}{{end}}`
	listed, err := command.New("go", "list", "-deps", "-f", files, "./cmd/netdrill-controller").Output(t.Context())
	g.Expect(err).NotTo(HaveOccurred())
	g.Expect(listed).To(ContainSubstring("framework/check/"))
	for file := range strings.FieldsSeq(listed) {
		g.Expect(fs.Stat(netdrill.ControllerSource(), strings.TrimPrefix(file, "github.com/netdrill/netdrill/"))).Error().NotTo(HaveOccurred())
	}
}
