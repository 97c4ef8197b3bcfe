package health

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"
	"unicode"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/netdrill/netdrill/framework/cluster"
	"github.com/netdrill/netdrill/internal/base/progress"
)

const (
	lookEvery = 2 * time.Second
	// What is awaited is said at most every sayEvery, and if it has not changed, every repeatEvery.
	sayEvery    = 15 * time.Second
	repeatEvery = time.Minute

	logLines   = 15
	logBytes   = 16 << 10
	logTimeout = 10 * time.Second
)

// Attend runs a wait for a new cluster, and says meanwhile which pod holds it up. It ends the wait as soon as a pod is
// seen to be beyond hope. However the wait fails, the error has the last log lines of the pod that is most to blame.
func Attend(ctx context.Context, c *cluster.Cluster, log *progress.Log, wait func(context.Context) error) error {
	api, err := c.API()
	if err != nil {
		return err
	}
	waiting, stop := context.WithCancel(ctx)
	defer stop()
	done := make(chan error, 1)
	go func() { done <- wait(waiting) }()

	pods := newStartup(c.Profile)
	announcer := announcer{log: log, at: time.Now()}
	ticker := time.NewTicker(lookEvery)
	defer ticker.Stop()
	for {
		select {
		case err := <-done:
			if err == nil || ctx.Err() != nil || len(pods.unready) == 0 {
				return err
			}
			return fmt.Errorf("%w\n  %s%s", err, pods.awaited(), lastLines(ctx, api, pods.unready[0]))
		case <-ticker.C:
		}
		list, err := listPods(waiting, api)
		if err != nil {
			pods.excuseAll() // any pod may fail while the API is away
			announcer.say("waiting for the API server")
			continue
		}
		if pod, why := pods.observe(list.Items, time.Now()); pod != nil {
			stop()
			<-done //nolint:errcheck // it says only that it was stopped
			return errors.New(describe(pod) + " " + printable(why) + lastLines(ctx, api, pod))
		}
		announcer.say(pods.awaited())
	}
}

func listPods(ctx context.Context, api *cluster.API) (*corev1.PodList, error) {
	ctx, cancel := cluster.WithTimeout(ctx, sayEvery)
	defer cancel()
	return api.CoreV1().Pods(metav1.NamespaceAll).List(ctx, metav1.ListOptions{})
}

// announcer says what is awaited, but not so often as to bury the rest of a run's output.
type announcer struct {
	log  *progress.Log
	last string
	at   time.Time
}

func (a *announcer) say(line string) {
	if silence := time.Since(a.at); silence >= repeatEvery || silence >= sayEvery && line != a.last {
		a.log.Printf("  %s", line)
		a.last = line
		a.at = time.Now()
	}
}

// lastLines returns the end of the log of the container that holds a pod up, on lines of their own, or "" if it never ran.
func lastLines(ctx context.Context, api *cluster.API, pod *corev1.Pod) string {
	container, found := firstUnready(pod)
	if !found || container.State.Waiting != nil && container.RestartCount == 0 && container.LastTerminationState.Terminated == nil {
		return ""
	}
	ctx, cancel := cluster.WithTimeout(ctx, logTimeout)
	defer cancel()
	// For a container that waits to restart, kubelet serves the log of its last run.
	options := &corev1.PodLogOptions{Container: container.Name, TailLines: new(int64(logLines)), LimitBytes: new(int64(logBytes))}
	text, err := api.CoreV1().Pods(pod.Namespace).GetLogs(pod.Name, options).DoRaw(ctx)
	if err != nil {
		return fmt.Sprintf("\n  the log of %s cannot be read: %v", container.Name, err)
	}
	if len(text) == 0 {
		return fmt.Sprintf("\n  the log of %s is empty", container.Name)
	}
	lines := []string{fmt.Sprintf("\n  the last log lines of %s:", container.Name)}
	for line := range strings.Lines(string(text)) {
		lines = append(lines, "  | "+printable(line))
	}
	return strings.Join(lines, "\n")
}

// printable keeps a cluster's text on one line, and from commanding a terminal.
func printable(text string) string {
	blanked := strings.Map(func(r rune) rune {
		if unicode.IsControl(r) {
			return ' '
		}
		return r
	}, text)
	return strings.TrimRight(blanked, " ")
}
