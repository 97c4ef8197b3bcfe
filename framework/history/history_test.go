package history_test

import (
	"bytes"
	"compress/gzip"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"

	. "github.com/onsi/gomega"

	"github.com/netdrill/netdrill/framework/check"
	"github.com/netdrill/netdrill/framework/history"
)

// A real run of node-loss/kill in the first format. It must load whole, and pass, in every later release.
const firstFormat = "testdata/v1.json.gz"

func decompressed(t *testing.T, file string) []byte {
	t.Helper()
	g := NewWithT(t)
	compressed, err := os.ReadFile(file)
	g.Expect(err).NotTo(HaveOccurred())
	reader, err := gzip.NewReader(bytes.NewReader(compressed))
	g.Expect(err).NotTo(HaveOccurred())
	text, err := io.ReadAll(reader)
	g.Expect(err).NotTo(HaveOccurred())
	return text
}

func TestTheFirstFormatLoadsWholeAndIsJudgedAgain(t *testing.T) {
	g := NewWithT(t)
	h, err := history.Load(firstFormat)
	g.Expect(err).NotTo(HaveOccurred())
	g.Expect(check.History(h)).To(HaveField("Verdict", check.Pass))

	again := filepath.Join(t.TempDir(), "again.json.gz")
	g.Expect(h.Save(again)).To(Succeed())
	renumbered := bytes.Replace(decompressed(t, firstFormat), []byte(`"schemaVersion":1`), []byte(`"schemaVersion":2`), 1)
	renumbered = bytes.ReplaceAll(renumbered, []byte(`killing worker"}`), []byte(`killing worker","outage":1}`))
	g.Expect(bytes.Equal(decompressed(t, again), renumbered)).To(BeTrue(), "saving it again must lose nothing")

	for i := range h.Claims {
		h.Claims[i].Deadline.Limit /= 2
	}
	g.Expect(check.History(h)).To(HaveField("Verdict", check.Fail), "the same history misses deadlines half as long")
}

// The sample is a real run of proxy/rules-flushed.
func TestTheSecondFormatLoadsWholeAndIsJudgedAgain(t *testing.T) {
	const secondFormat = "testdata/v2.json.gz"
	g := NewWithT(t)
	h, err := history.Load(secondFormat)
	g.Expect(err).NotTo(HaveOccurred())
	g.Expect(check.History(h)).To(HaveField("Verdict", check.KnownDeviation))

	again := filepath.Join(t.TempDir(), "again.json.gz")
	g.Expect(h.Save(again)).To(Succeed())
	g.Expect(bytes.Equal(decompressed(t, again), decompressed(t, secondFormat))).To(BeTrue(), "saving it again must lose nothing")
}

func TestOnlyAFirstFormatHistoryMayStopAtItsKnownDeviation(t *testing.T) {
	const rest = `"claims": [{"name": "the flows stop"}], "deviations": [{"claim": "the flows stop"}], "ending": {"kind": "stopped", "reason": `
	for text, kind := range map[string]history.EndingKind{
		`{"schemaVersion": 1, ` + rest + `"the flows stop: expected within 5s"}}`: history.Completed,
		`{"schemaVersion": 1, ` + rest + `"the run was interrupted"}}`:            history.Stopped,
		`{"schemaVersion": 2, ` + rest + `"the flows stop: expected within 5s"}}`: history.Stopped,
	} {
		file := filepath.Join(t.TempDir(), "stopped.json.gz")
		g := NewWithT(t)
		g.Expect(os.WriteFile(file, compress(g, text), 0o600)).To(Succeed())
		g.Expect(history.Load(file)).To(HaveField("Ending.Kind", kind), text)
	}
}

func TestTheFirstFormatsFaultsAndHealsAreNumberedByTheirWording(t *testing.T) {
	g := NewWithT(t)
	events := []struct {
		kind   history.EventKind
		what   string
		outage int
	}{
		{history.Fault, "killing worker", 1},
		{history.Fault, "killing worker2", 2},
		{history.Heal, "recovering from killing worker", 1},
		{history.Action, "scaling web to 3", 0},
		{history.Heal, "recovering from killing worker2", 2},
		{history.Fault, "injecting freeze-proxy on worker", 3},
		{history.Fault, "injecting restart-proxy on worker2", 0},
		{history.Fault, "injecting restart-kubelet on worker2", 0},
		{history.Fault, "injecting reuse-address of web-0", 0},
		{history.Heal, "healing freeze-proxy on worker", 3},
		{history.Fault, "injecting freeze-proxy on worker", 4},
		{history.Heal, "healing freeze-proxy on worker", 4},
	}
	var stored []string
	var numbered []history.Event
	for _, event := range events {
		stored = append(stored, fmt.Sprintf(`{"kind": %q, "what": %q}`, event.kind, event.what))
		numbered = append(numbered, history.Event{Kind: event.kind, What: event.what, Outage: event.outage})
	}
	file := filepath.Join(t.TempDir(), "faults.json.gz")
	g.Expect(os.WriteFile(file, compress(g, `{"schemaVersion": 1, "events": [`+strings.Join(stored, ",")+`]}`), 0o600)).To(Succeed())
	g.Expect(history.Load(file)).To(HaveField("Events", numbered))
}

func compress(g Gomega, text string) []byte {
	var compressed bytes.Buffer
	writer := gzip.NewWriter(&compressed)
	g.Expect(io.WriteString(writer, text)).To(Equal(len(text)))
	g.Expect(writer.Close()).To(Succeed())
	return compressed.Bytes()
}

func TestDamagedFilesAreRefused(t *testing.T) {
	g := NewWithT(t)
	whole, err := os.ReadFile(firstFormat)
	g.Expect(err).NotTo(HaveOccurred())
	for complaint, content := range map[string][]byte{
		"unexpected EOF":     whole[:len(whole)-4],
		"invalid header":     []byte("this is not compressed"),
		"is version 3":       compress(g, `{"schemaVersion": 3, "streams": "of another shape"}`),
		"is version 0":       compress(g, `{}`),
		"which is not there": compress(g, `{"schemaVersion": 1, "claims": [{"streams": [0]}]}`),
	} {
		file := filepath.Join(t.TempDir(), "damaged.json.gz")
		g.Expect(os.WriteFile(file, content, 0o600)).To(Succeed())
		g.Expect(history.Load(file)).Error().To(MatchError(ContainSubstring(complaint)))
	}
}

func TestASnapshotDoesNotChange(t *testing.T) {
	recorder := history.NewRecorder("test/snapshot", 0)
	stream := recorder.AddStream(history.Stream{})
	recorder.AddSample(stream, history.Sample{})
	snapshot := recorder.Snapshot()
	recorder.AddSample(stream, history.Sample{})
	recorder.AddEvent(history.Event{})
	NewWithT(t).Expect(snapshot).To(And(HaveField("Events", BeEmpty()), HaveField("Streams", ConsistOf(HaveField("Samples", HaveLen(1))))))
}
