package drill_test

import (
	"context"
	"errors"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	. "github.com/onsi/gomega"

	"github.com/netdrill/netdrill/framework/cluster"
	"github.com/netdrill/netdrill/framework/drill"
	"github.com/netdrill/netdrill/framework/drill/company"
	"github.com/netdrill/netdrill/framework/history"
)

// journal is what has happened to a cluster that several drills share, in order.
type journal struct {
	mu      sync.Mutex
	entries []string
}

func (j *journal) add(entry string) {
	j.mu.Lock()
	defer j.mu.Unlock()
	j.entries = append(j.entries, entry)
}

// journaledFault does nothing but say so.
type journaledFault struct {
	name               string
	journal            *journal
	injectErr, healErr error
}

func (f journaledFault) String() string { return f.name }

func (f journaledFault) Inject(context.Context, *cluster.Cluster) (time.Time, error) {
	f.journal.add(f.name)
	return history.Now(), f.injectErr
}

func (f journaledFault) Heal(context.Context, *cluster.Cluster) (time.Time, error) {
	f.journal.add("heal " + f.name)
	return history.Now(), f.healErr
}

// playTogether plays a drill for each play, in one company, and returns their histories by id.
func playTogether(t *testing.T, plays map[string]func(*drill.Drill) error) map[string]*history.History {
	t.Helper()
	var ids []string
	for id := range plays {
		ids = append(ids, id)
	}
	group := company.NewGroup(ids...)
	histories := make([]*history.History, len(ids))
	var playing sync.WaitGroup
	for i, id := range ids {
		d, err := drill.Begin(t.Context(), drill.Config{ID: id, Cluster: newCluster(t).Cluster, EvidenceDir: t.TempDir(), Company: group.Member(id)})
		NewWithT(t).Expect(err).NotTo(HaveOccurred())
		playing.Go(func() {
			defer group.Leave(id)
			histories[i] = d.Finish(t.Context(), plays[id](d))
		})
	}
	playing.Wait()
	byID := map[string]*history.History{}
	for i, id := range ids {
		byID[id] = histories[i]
	}
	return byID
}

func TestASharedOutageBeginsWhenAllAreReadyAndEndsWhenAllAreDone(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		g, ctx := NewWithT(t), t.Context()
		var seen journal
		kill := journaledFault{name: "kill", journal: &seen}
		began := make(chan time.Time, 3)
		share := func(d *drill.Drill) *drill.Outage {
			outage, err := d.InjectShared(ctx, kill)
			g.Expect(err).NotTo(HaveOccurred())
			began <- outage.Began.At
			return outage
		}
		histories := playTogether(t, map[string]func(*drill.Drill) error{
			"test/heals": func(d *drill.Drill) error {
				_, err := share(d).Heal(ctx)
				seen.add("returned")
				return err
			},
			"test/slow": func(d *drill.Drill) error {
				<-time.After(time.Minute)
				seen.add("baseline")
				share(d)
				<-time.After(time.Minute)
				seen.add("watched")
				return nil
			},
			"test/taints": func(d *drill.Drill) error {
				<-time.After(time.Second)
				share(d)
				_, err := d.Inject(ctx, journaledFault{name: "taint", journal: &seen})
				return err
			},
			"test/never-ready": func(*drill.Drill) error { return errOwn },
		})
		g.Expect(seen.entries).To(Equal([]string{"baseline", "kill", "watched", "taint", "heal taint", "heal kill", "returned"}))
		g.Expect([]time.Time{<-began, <-began}).To(HaveEach(Equal(<-began)))
		for _, id := range []string{"test/heals", "test/slow", "test/taints"} {
			g.Expect(histories[id].Ending.Kind).To(Equal(history.Completed), id)
			g.Expect(histories[id].CleanUpError).To(BeEmpty(), id)
		}
	})
}

func TestWhatGoesWrongWithASharedOutageStopsEveryDrill(t *testing.T) {
	for name, test := range map[string]struct {
		leaders   journaledFault
		followers string
		want      string
	}{
		"it does not take hold": {journaledFault{name: "kill", injectErr: errors.New("it lives")}, "kill", "it lives"},
		"it did not last":       {journaledFault{name: "kill", healErr: errors.New("it came back")}, "kill", "it came back"},
		"it is another's node":  {journaledFault{name: "kill one"}, "kill two", "the shared fault is another: kill one"},
	} {
		synctest.Test(t, func(t *testing.T) {
			test.leaders.journal = &journal{}
			play := func(after time.Duration, f journaledFault) func(*drill.Drill) error {
				return func(d *drill.Drill) error {
					<-time.After(after)
					outage, err := d.InjectShared(t.Context(), f)
					if err == nil {
						_, err = outage.Heal(t.Context())
					}
					return err
				}
			}
			histories := playTogether(t, map[string]func(*drill.Drill) error{
				"test/leader":   play(0, test.leaders),
				"test/follower": play(time.Second, journaledFault{name: test.followers}),
			})
			g := NewWithT(t)
			g.Expect(histories["test/follower"].Ending).To(And(HaveField("Kind", history.Stopped), HaveField("Reason", ContainSubstring(test.want))), name)
			g.Expect(test.leaders.journal.entries).To(ContainElement("heal "+test.leaders.name), name)
		})
	}
}
