package image

import (
	"context"
	"embed"
	"errors"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"runtime"
	"time"

	"github.com/netdrill/netdrill/internal/base/cache"
)

// PrebuiltDir is where, from the module's root, a release is given the files that Precompile makes.
const PrebuiltDir = "internal/provider/image/" + prebuiltRoot

const prebuiltRoot = "prebuilt"

// Without "all:", a chart would lose the templates whose names begin with an underscore.
//
//go:embed all:prebuilt
var embeddedPrebuilt embed.FS

// prebuiltFiles is replaced by tests, which are built without any.
var prebuiltFiles fs.FS = embeddedPrebuilt

// prebuilt returns a program that this build of netdrill carries, or nil.
func prebuilt(name string) []byte {
	program, _ := fs.ReadFile(prebuiltFiles, path.Join(prebuiltRoot, name)) // an error means that this build does not carry the program
	return program
}

// CarriesPrograms reports whether this build of netdrill can run official images without Go.
func CarriesPrograms() bool {
	_, err := fs.Stat(prebuiltFiles, path.Join(prebuiltRoot, agentProgram.carriedAs(runtime.GOARCH)))
	return err == nil
}

// Precompile writes into dir all that official images lack, for nodes of one architecture. A user's own cluster may have
// any, so netdrill's own programs are there for each.
func Precompile(ctx context.Context, architecture, dir string) error {
	for _, nodes := range Architectures() {
		own := filepath.Join(dir, nodes)
		if err := os.MkdirAll(own, 0o755); err != nil {
			return err
		}
		if err := errors.Join(agentProgram.compile(ctx, nodes, own), controllerProgram.compile(ctx, nodes, own)); err != nil {
			return err
		}
	}
	return errors.Join(
		inModule(dir, pinnedModule("cni-plugins"), func(module string) error {
			return goBuild(ctx, module, dir, program{packages: under(cniPluginsRoot, "main/bridge"), architecture: architecture})
		}),
		metalLBManifest.download(ctx, filepath.Join(dir, metalLBManifest.name)),
		ciliumChart.download(ctx, filepath.Join(dir, ciliumChart.name)),
	)
}

// bridgePlugin is a folder with the one CNI plugin that the official node image lacks.
func (b Builder) bridgePlugin() *artifact {
	program := prebuilt("bridge")
	if program == nil {
		return b.cniPlugins()
	}
	return &artifact{
		Entry: b.Store.Entry("bridge", cache.Key(string(program))), task: "unpack the bridge plugin", estimate: time.Second,
		build: func(_ context.Context, dir string) error {
			return os.WriteFile(filepath.Join(dir, "bridge"), program, 0o755)
		},
	}
}
