package image

import (
	"time"

	"github.com/netdrill/netdrill/internal/base/debian"
	"github.com/netdrill/netdrill/internal/provider/cni"
)

const (
	ciliumModule = "github.com/cilium/cilium"
	// ciliumVersion is the release that components/cilium.mod pins.
	ciliumVersion          = "1.20.5"
	officialCilium         = "quay.io/cilium/cilium:v" + ciliumVersion
	officialCiliumOperator = "quay.io/cilium/operator-generic:v" + ciliumVersion
)

var (
	ciliumChart = moduleFiles{
		name: "cilium-chart", what: "Cilium's chart", pin: "cilium", module: ciliumModule,
		paths: []string{"install/kubernetes/cilium"},
	}
	ciliumImageFiles = moduleFiles{
		name: "cilium", what: "Cilium's BPF source and scripts", pin: "cilium", module: ciliumModule,
		paths: []string{"bpf", "images/cilium/init-container.sh", "plugins/cilium-cni/install-plugin.sh", "plugins/cilium-cni/cni-uninstall.sh"},
	}
)

func (b Builder) cilium(source Source) (Network, []*artifact) {
	fetchChart := b.fetch(ciliumChart)
	chart := fetchChart.File("cilium")
	if source == Official {
		agent, pullAgent := b.officialImage("cilium", officialCilium)
		operator, pullOperator := b.officialImage("cilium-operator", officialCiliumOperator)
		return Network{cni.BuiltIn{Image: agent.Name, OperatorImage: operator.Name, Chart: chart}, []Archive{agent, operator}},
			[]*artifact{fetchChart, pullAgent, pullOperator}
	}
	both, built := b.builtCilium()
	return Network{cni.BuiltIn{Image: both.Name, OperatorImage: both.Name, Chart: chart}, []Archive{both}}, []*artifact{fetchChart, built}
}

// builtCilium is one image for the agent and the operator, laid out as the chart expects.
func (b Builder) builtCilium() (Archive, *artifact) {
	files := b.fetch(ciliumImageFiles)
	programs := b.compile(program{
		pin: "cilium", estimate: 6 * time.Minute, tags: "osusergo,ipam_provider_operator",
		packages: under(ciliumModule, "daemon", "operator", "cilium-dbg", "plugins/cilium-cni", "tools/mount", "tools/sysctlfix"),
		stamps:   []string{ciliumModule + "/pkg/version.ciliumVersion=" + ciliumVersion},
	})
	// The agent compiles its BPF programs as it starts. What clang needs only for other targets goes, as every node must
	// unpack it.
	root := b.rootFS("cilium", time.Minute, debian.RootFS{Suite: debianSuite, Variant: "extract", Packages: []string{
		"bash", "bpftool", "busybox", "clang-19", "coreutils", "grep", "iproute2", "ipset", "iptables", "util-linux",
	}}, "/usr/include", "/usr/lib/gcc", "/usr/share", "/usr/lib/*/*.a", "/usr/lib/*/gconv", "/usr/lib/*/lib*san.so*", "/usr/lib/*/libclang-19.so*")
	return b.assemble("cilium", container{
		tagPrefix: "v" + ciliumVersion + "-",
		tools:     root.File(rootFSFile),
		programs: map[string]string{
			"/usr/bin/cilium-agent":            programs.File("daemon"),
			"/usr/bin/cilium-operator-generic": programs.File("operator"),
			"/usr/bin/cilium-dbg":              programs.File("cilium-dbg"),
			"/usr/bin/cilium-mount":            programs.File("mount"),
			"/usr/bin/cilium-sysctlfix":        programs.File("sysctlfix"),
			"/opt/cni/bin/cilium-cni":          programs.File("cilium-cni"),
			"/init-container.sh":               files.File("init-container.sh"),
			"/install-plugin.sh":               files.File("install-plugin.sh"),
			"/cni-uninstall.sh":                files.File("cni-uninstall.sh"),
			"/var/lib/cilium/bpf":              files.File("bpf"),
		},
		links: map[string]string{"/usr/bin/clang": "clang-19"},
	}, root, programs, files)
}
