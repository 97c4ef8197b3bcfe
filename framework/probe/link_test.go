package probe

import (
	"context"
	"encoding/json"
	"errors"
	"io"
	"testing"
	"time"

	. "github.com/onsi/gomega"

	"github.com/netdrill/netdrill/fixtures/agent/wire"
	"github.com/netdrill/netdrill/framework/history"
	"github.com/netdrill/netdrill/internal/base/clock"
)

// skewed is an agent whose clock is off. It answers each order with one sample, which starts there and then.
func skewed(by time.Duration) relay {
	return func(_ context.Context, orders io.Reader, output io.Writer) error {
		in, out := json.NewDecoder(orders), json.NewEncoder(output)
		err := out.Encode(wire.Hello{Clock: time.Now().Add(by)})
		for order := (wire.Probe{}); err == nil && in.Decode(&order) == nil; order = (wire.Probe{}) {
			if order.Ping {
				err = out.Encode(wire.Hello{Clock: time.Now().Add(by)})
			} else {
				err = out.Encode([]wire.Sample{{Start: time.Now().Add(by)}})
			}
		}
		return err
	}
}

func TestSamplesAreRecordedOnOurClock(t *testing.T) {
	for _, sharedClock := range []bool{false, true} {
		for _, skew := range []time.Duration{0, 37 * time.Second, -time.Hour} {
			g, recorder := NewWithT(t), history.NewRecorder("test/clock", 0)
			l, err := dial(t.Context(), skewed(skew), sharedClock, recorder)
			g.Expect(err).NotTo(HaveOccurred())
			ordered := history.Now()
			g.Expect(l.send(wire.Probe{Stream: recorder.AddStream(history.Stream{})})).To(Succeed())
			l.close()
			g.Expect(recorder.Snapshot().Streams[0].Samples).To(ConsistOf(HaveField("Start",
				And(BeTemporally(">=", ordered), BeTemporally("<=", time.Now().Add(clock.SlowestReading))))), "skew %s", skew)
		}
	}
}

func TestALinkThatCannotBeMadeSaysWhy(t *testing.T) {
	refused := errors.New("pods/exec is forbidden")
	NewWithT(t).Expect(dial(t.Context(), func(context.Context, io.Reader, io.Writer) error { return refused }, false, nil)).Error().To(MatchError(refused))
}
