//go:build browser

package html_test

import (
	"context"
	"os"
	"os/exec"
	"testing"
	"time"

	"github.com/chromedp/cdproto/emulation"
	"github.com/chromedp/chromedp"
	. "github.com/onsi/gomega"

	"github.com/netdrill/netdrill/internal/report"
	"github.com/netdrill/netdrill/internal/report/reporttest"
)

// tab is one page in a headless browser.
type tab struct {
	*WithT

	ctx context.Context //nolint:containedctx // it is how chromedp names a tab
}

func open(t *testing.T, runs ...reporttest.Run) tab {
	t.Helper()
	render(t, runs...)
	options := append(chromedp.DefaultExecAllocatorOptions[:], chromedp.Flag("disable-component-update", true), chromedp.Flag("disable-quic", true),
		chromedp.Flag("host-resolver-rules", "MAP * ~NOTFOUND"), chromedp.Flag("no-sandbox", os.Geteuid() == 0))
	// Ubuntu 24.04 lets Chrome make its sandbox, but not the Chromium that GitHub's runners have beside it.
	if chrome, err := exec.LookPath("google-chrome"); err == nil {
		options = append(options, chromedp.ExecPath(chrome))
	}
	ctx, giveUp := context.WithTimeout(t.Context(), 3*time.Minute)
	ctx, quit := chromedp.NewExecAllocator(ctx, options...)
	ctx, closeTab := chromedp.NewContext(ctx)
	t.Cleanup(func() { closeTab(); quit(); giveUp() })
	opened := tab{NewWithT(t), ctx}
	opened.do(chromedp.EmulateViewport(1280, 900), chromedp.Navigate("file://"+runs[0].File(report.PageFile)))
	return opened
}

func (t tab) do(steps ...chromedp.Action[chromedp.Void]) {
	t.Expect(chromedp.Do(t.ctx, steps...)).To(Succeed())
}

func evaluate[T any](t tab, script string) (T, error) {
	return chromedp.Run(t.ctx, chromedp.Evaluate[T](script))
}

func (t tab) unfold() {
	t.Expect(evaluate[int](t, `[...document.querySelectorAll("details")].map(d => d.open = true).length`)).To(BeNumerically(">", 0))
}

func TestBrowserShowsWhatBrokeAndWhereOnTheFirstScreen(t *testing.T) {
	page := open(t, reporttest.Copy(t).Failing())
	page.Expect(evaluate[string](page, `document.querySelector("header").innerText`)).To(MatchRegexp(`FAIL udp/flow-service-deleted, through .*worker`))
	page.Expect(evaluate[float64](page, `document.querySelector("header").getBoundingClientRect().bottom`)).To(BeNumerically("<", 900))
	page.Expect(evaluate[[]string](page, `[...document.querySelectorAll("h2")].map(h => h.innerText)`)).To(ContainElements(
		"The stages of a node's loss", HavePrefix("When each detector first fired")))

	// Every probe that is drawn as wrong must lie beyond its lane's deadline.
	page.Expect(evaluate[[]float64](page, `[...document.querySelectorAll("path.misses")].map(misses => {
		const svg = misses.ownerSVGElement.getBoundingClientRect(), first = Number(misses.getAttribute("d").match(/m(\d+)/)[1])
		const deadline = misses.closest(".lane").querySelector(".deadline").getBoundingClientRect().left
		return svg.left + svg.width * first / misses.ownerSVGElement.viewBox.baseVal.width - deadline
	})`)).To(HaveEach(BeNumerically("~", 0, 5)))
}

func TestBrowserFollowsALinkIntoAFoldedScenario(t *testing.T) {
	page := open(t, reporttest.Copy(t), reporttest.Copy(t).EditReport(func(run *report.Run) { run.Profile = "mine" }))
	const shown = `document.querySelector("#wedge-frozen-2 .timeline .fault").checkVisibility()`
	page.Expect(evaluate[bool](page, shown)).To(BeFalse())
	page.do(chromedp.Click(`#matrix a[href="#wedge-frozen-2"]`))
	page.Eventually(func() (bool, error) { return evaluate[bool](page, shown) }).WithContext(page.ctx).Should(BeTrue())
	page.Expect(evaluate[[]string](page, `[...document.querySelectorAll("a[href^='#']")].map(a => a.hash).filter(h => !document.querySelector(h))`)).To(BeEmpty())
}

func TestBrowserLoadsNothingAndFitsANarrowScreen(t *testing.T) {
	page := open(t, hostileRun(t), reporttest.Copy(t))
	page.unfold()
	page.Expect(evaluate[int](page, `performance.getEntriesByType("resource").length + document.querySelectorAll("script, img, iframe").length`)).To(BeZero())
	page.do(chromedp.EmulateViewport(360, 740))
	page.Expect(evaluate[int](page, `document.documentElement.scrollWidth`)).To(BeNumerically("<=", 360))
}

// leastContrast is that of the faintest text against what is behind it, as WCAG reckons it.
const leastContrast = `(() => {
	const channels = colour => colour.match(/[\d.]+/g).map(Number)
	const light = colour => channels(colour).slice(0, 3).map(c => c / 255).map(c => c <= 0.04045 ? c / 12.92 : ((c + 0.055) / 1.055) ** 2.4)
		.reduce((sum, c, i) => sum + c * [0.2126, 0.7152, 0.0722][i], 0.05)
	const behind = e => channels(getComputedStyle(e).backgroundColor)[3] === 0 ? behind(e.parentElement) : getComputedStyle(e).backgroundColor
	return Math.min(...[...document.querySelectorAll("body *")].filter(e => e.innerText).map(e => {
		const ratio = light(getComputedStyle(e).color) / light(behind(e))
		return Math.max(ratio, 1 / ratio)
	}))
})()`

func TestBrowserIsReadableInLightAndInDark(t *testing.T) {
	page := open(t, reporttest.Copy(t).Failing())
	page.unfold()
	backgrounds := map[string]bool{}
	for _, scheme := range []string{"light", "dark"} {
		page.Expect(chromedp.Call(page.ctx, emulation.SetEmulatedMedia, emulation.SetEmulatedMediaParams{
			Features: []*emulation.MediaFeature{{Name: "prefers-color-scheme", Value: scheme}},
		})).Error().NotTo(HaveOccurred())
		page.Expect(evaluate[float64](page, leastContrast)).To(BeNumerically(">=", 4.5), scheme)
		background, err := evaluate[string](page, `getComputedStyle(document.body).backgroundColor`)
		page.Expect(err).NotTo(HaveOccurred())
		backgrounds[background] = true
	}
	page.Expect(backgrounds).To(HaveLen(2))
}
