package profile_test

import (
	"maps"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"testing"

	. "github.com/onsi/gomega"
	"github.com/santhosh-tekuri/jsonschema/v6"
	"go.yaml.in/yaml/v3"

	"github.com/netdrill/netdrill/framework/check"
	"github.com/netdrill/netdrill/framework/profile"
)

func compileSchema(g Gomega) *jsonschema.Schema {
	schema, err := jsonschema.NewCompiler().Compile("../../clusters/profile.schema.json")
	g.Expect(err).NotTo(HaveOccurred())
	return schema
}

func expectSameKeys(g Gomega, schema *jsonschema.Schema, want reflect.Type) {
	if want.Kind() == reflect.Slice {
		schema, want = schema.Items2020, want.Elem()
	}
	if want.Kind() != reflect.Struct {
		return
	}
	fields := slices.DeleteFunc(slices.Collect(want.Fields()), func(field reflect.StructField) bool { return field.Tag.Get("yaml") == "-" })
	var keys []string
	for _, field := range fields {
		keys = append(keys, field.Tag.Get("yaml"))
	}
	g.Expect(slices.Collect(maps.Keys(schema.Properties))).To(ConsistOf(keys))
	for _, field := range fields {
		expectSameKeys(g, schema.Properties[field.Tag.Get("yaml")], field.Type)
	}
}

func TestTheSchemaHasTheFormatsKeysAndViolations(t *testing.T) {
	g := NewWithT(t)
	schema := compileSchema(g)
	expectSameKeys(g, schema, reflect.TypeFor[profile.Profile]())
	var violations []string
	for _, violation := range check.Violations() {
		violations = append(violations, string(violation))
	}
	g.Expect(schema.Properties["knownDeviations"].Items2020.Properties["violations"].Items2020.Enum.Values).To(ConsistOf(violations))
}

func TestEveryProfileInTheRepositoryLoadsAndFitsTheSchema(t *testing.T) {
	g := NewWithT(t)
	schema := compileSchema(g)
	fits := func(text []byte) error {
		var document any
		g.Expect(yaml.Unmarshal(text, &document)).To(Succeed())
		return schema.Validate(document)
	}
	for _, folder := range []string{"../../clusters/profiles", "../../examples", "testdata"} {
		files, err := filepath.Glob(folder + "/*.yaml")
		g.Expect(files, err).NotTo(BeEmpty())
		for _, file := range files {
			text, err := os.ReadFile(file)
			g.Expect(err).NotTo(HaveOccurred())
			g.Expect(fits(text)).To(Succeed(), file)
			g.Expect(profile.Load(file)).Error().NotTo(HaveOccurred())
		}
	}
	for _, mistake := range []string{"proxymode: iptables", "timings: {syncPeriod: 5}", "kubernetes: latest", "nodeSetup: [{run: date}]"} {
		g.Expect(fits([]byte(header+mistake))).NotTo(Succeed(), mistake)
	}
}
