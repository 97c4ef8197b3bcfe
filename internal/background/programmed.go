package background

import (
	"context"
	"fmt"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/netdrill/netdrill/fixtures"
	"github.com/netdrill/netdrill/fixtures/clients"
	"github.com/netdrill/netdrill/framework/cluster"
	"github.com/netdrill/netdrill/framework/history"
	"github.com/netdrill/netdrill/framework/kube"
	"github.com/netdrill/netdrill/framework/model"
	"github.com/netdrill/netdrill/framework/probe"
)

// catchUpTimeout bounds the wait for the proxies to take in a fill. Nothing is judged by it.
const catchUpTimeout = 10 * time.Minute

// awaitProgrammed adds one more Service, which does answer. A proxy hears of Services in order, so one that has that has the rest.
func (s *Services) awaitProgrammed(ctx context.Context) error {
	last := fmt.Sprint("after-", s.count)
	if err := s.createService(ctx, fixtures.ListedService(last), fixtures.Slice(last, clients.Port, s.addresses...)); err != nil {
		return err
	}
	service, err := s.api.CoreV1().Services(s.namespace).Get(ctx, last, metav1.GetOptions{})
	if err != nil {
		return err
	}
	target := model.Target{Route: model.ByClusterIP, Protocol: model.TCP, Address: kube.Service(service).ClusterIPs()[0], Port: fixtures.TCPPort}

	recorder := history.NewRecorder("background", 0)
	prober := probe.New(s.cluster, recorder)
	defer prober.Close()
	if _, err := prober.Start(ctx, []model.Target{target}, probe.FromInside(), probe.Every(time.Second)); err != nil {
		return err
	}
	return cluster.AwaitUpTo(ctx, catchUpTimeout, "every node to have them", func(context.Context) error {
		for _, stream := range recorder.Snapshot().Streams {
			if n := len(stream.Samples); n == 0 || stream.Samples[n-1].Outcome != history.Answered {
				return fmt.Errorf("%s gets no answer from the last", stream.Client)
			}
		}
		return nil
	})
}
