package html_test

import (
	"bytes"
	"compress/gzip"
	"encoding/json"
	"io"
	"os"
	"testing"

	. "github.com/onsi/gomega"

	"github.com/netdrill/netdrill/framework/check"
	"github.com/netdrill/netdrill/framework/history"
	"github.com/netdrill/netdrill/internal/report"
	"github.com/netdrill/netdrill/internal/report/html"
	"github.com/netdrill/netdrill/internal/report/reporttest"
)

func FuzzAHistoryIsRefusedOrJudgedAndDrawn(f *testing.F) {
	run := reporttest.Copy(f)
	for _, id := range []string{reporttest.Quick, reporttest.Deviating, reporttest.NodeLoss, reporttest.Wedge} {
		h, err := history.Load(run.History(id))
		NewWithT(f).Expect(err).NotTo(HaveOccurred())
		for i := range h.Streams { // the fuzzer gets nowhere in a large seed
			samples := h.Streams[i].Samples
			h.Streams[i].Samples = []history.Sample{samples[0], samples[len(samples)-1]}
		}
		text, err := json.Marshal(h)
		NewWithT(f).Expect(err).NotTo(HaveOccurred())
		f.Add(append([]byte(`{"schemaVersion":1,`), text[1:]...))
	}
	f.Fuzz(func(t *testing.T, text []byte) {
		g := NewWithT(t)
		var compressed bytes.Buffer
		writer := gzip.NewWriter(&compressed)
		g.Expect(writer.Write(text)).Error().NotTo(HaveOccurred())
		g.Expect(writer.Close()).To(Succeed())
		g.Expect(os.WriteFile(run.History(reporttest.Quick), compressed.Bytes(), 0o600)).To(Succeed())
		h, err := history.Load(run.History(reporttest.Quick))
		if err != nil {
			return
		}
		s := report.Scenario{ID: reporttest.Quick}
		s.Judge(h)
		g.Expect(s.Verdict).NotTo(Equal(check.Pass), "two probes to a stream prove nothing")
		g.Expect(html.Save(report.Set{Runs: []*report.Run{{Scenarios: []report.Scenario{s}}}}, run.Folder)).To(Succeed())
	})
}

func FuzzAReportIsRefusedOrShownInEveryForm(f *testing.F) {
	run := reporttest.Copy(f)
	text, err := os.ReadFile(run.File(report.File))
	NewWithT(f).Expect(err).NotTo(HaveOccurred())
	f.Add(text)
	f.Add([]byte(`{"schemaVersion":1,"scenarios":[{"id":"node-loss/a","verdict":"fail","measurements":[{"seconds":1,"deadlineSeconds":0}],"tally":{"fail":2}}]}`))
	f.Fuzz(func(t *testing.T, text []byte) {
		g := NewWithT(t)
		g.Expect(os.WriteFile(run.File(report.File), text, 0o600)).To(Succeed())
		loaded, err := report.Load(run.Folder)
		if err != nil {
			return
		}
		g.Expect(loaded.Print(io.Discard)).To(Succeed())
		g.Expect(html.Save(report.Set{Runs: []*report.Run{loaded}}, run.Folder)).To(Succeed())
		g.Expect(loaded.Save(run.Folder)).To(Succeed())
		g.Expect(report.Load(run.Folder)).To(HaveField("Verdict", loaded.Gate()))
	})
}
