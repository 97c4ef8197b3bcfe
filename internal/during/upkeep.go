package during

import (
	"context"
	"fmt"
	"slices"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/netdrill/netdrill/framework/history"
	"github.com/netdrill/netdrill/framework/model"
	"github.com/netdrill/netdrill/framework/probe"
)

// tend makes a new connection for each that is over, rests the idle ones, and announces outages.
func (t *traffic) tend() {
	t.replace(func(_ *client, s *stream) bool { return s.over() })
	remind := time.Since(t.reminded) > idleSilence
	if remind {
		t.reminded = time.Now()
	}
	failing := map[string]bool{}
	t.each(func(c *client, s *stream) {
		latest := s.standing().latest
		if latest.Wrong > 0 {
			failing[fmt.Sprintf("%s through %s", s.kind, s.target.Ingress(c.who()))] = true
		}
		rest := s.kind == history.IdleConnections && !t.awake && latest.Probes > 0 && latest.Wrong == 0
		switch {
		case rest && !s.resting:
			t.drill.Prober.Pace(s.index, idleSilence)
		case !rest && (s.resting || remind):
			t.drill.Prober.Pace(s.index, t.plan.interval(s.kind))
		}
		s.resting = rest
	})
	for what := range failing {
		if !t.failing[what] {
			t.drill.Log("an outage of the " + what)
		}
	}
	t.failing = failing
}

// resting returns nil once every idle connection is.
func (t *traffic) resting(context.Context) (err error) {
	t.each(func(c *client, s *stream) {
		if s.kind == history.IdleConnections && !s.resting {
			err = fmt.Errorf("one of %s is not answered", c.who())
		}
	})
	return err
}

// wake has the idle connections speak, until rest is called.
func (t *traffic) wake() (rest func()) {
	set := func(awake bool) {
		t.mu.Lock()
		defer t.mu.Unlock()
		t.awake = awake
	}
	set(true)
	return func() { set(false) }
}

// leaveTerminating moves the held streams off each backend that has been told to stop, as that would tell its clients to.
func (t *traffic) leaveTerminating(ctx context.Context) error {
	pods, err := t.drill.API.CoreV1().Pods(t.drill.Namespace).List(ctx, metav1.ListOptions{})
	if err != nil {
		return err
	}
	var leaving []string
	for _, pod := range pods.Items {
		if pod.DeletionTimestamp != nil {
			leaving = append(leaving, string(pod.UID))
		}
	}
	t.replace(func(_ *client, s *stream) bool { return s.held() && slices.Contains(leaving, s.standing().backend.UID) })
	return nil
}

// revive starts again the streams of each client that has been restarted, once it can be reached. Until then, it is silent.
func (t *traffic) revive(ctx context.Context) {
	silentSince := history.Now().Add(-reportDelay - 2*t.plan.interval(history.NewConnections) - reviveEvery)
	silent := map[*client]model.Client{}
	t.each(func(c *client, s *stream) {
		if s.kind == history.NewConnections && s.standing().latest.Until.Before(silentSince) {
			silent[c] = c.who()
		}
	})
	for c, who := range silent {
		if sender, restarted := t.reconnect(ctx, who); restarted {
			t.mu.Lock()
			c.sender = sender
			t.mu.Unlock()
			t.replace(func(owner *client, _ *stream) bool { return owner == c })
		}
	}
}

// reconnect returns the agent that plays a client now, if that is a new one and has been reached.
func (t *traffic) reconnect(ctx context.Context, who model.Client) (probe.Sender, bool) {
	ctx, cancel := context.WithTimeout(ctx, requestTimeout)
	defer cancel()
	from := probe.FromPods()
	if who.Vantage == model.OnNode {
		from = probe.FromNodes()
	}
	prober := t.drill.Prober
	senders, err := prober.Senders(ctx, from.On(who.Node))
	if err != nil || prober.Connected(senders[0]) {
		return probe.Sender{}, false
	}
	return senders[0], prober.Connect(ctx, senders) == nil
}

// replace stops the chosen streams, and starts others in their places. One that cannot be replaced now is left, to show as silent.
func (t *traffic) replace(chosen func(*client, *stream) bool) {
	t.mu.Lock()
	defer t.mu.Unlock()
	for _, c := range t.clients {
		for i, old := range c.streams {
			if !chosen(c, old) || !t.drill.Prober.Connected(c.sender) {
				continue
			}
			next, err := t.start(c.sender, old.path)
			if err != nil {
				continue
			}
			t.beginTally(next, t.drill.Recorder.Snapshot().Streams[next.index])
			t.drill.Prober.Stop(old.index)
			c.streams[i] = next
		}
	}
}
