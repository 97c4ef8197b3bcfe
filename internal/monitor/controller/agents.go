package controller

import (
	"bytes"
	"context"
	"crypto/tls"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/netip"
	"net/url"
	"time"

	"github.com/netdrill/netdrill/fixtures/agent/wire"
	"github.com/netdrill/netdrill/internal/monitor/round"
)

const (
	// reportTimeout is how long after its probes an agent's report may come.
	reportTimeout = 5 * time.Second
	// maxReportBytes is several times the size of a report on as many streams as an agent takes.
	maxReportBytes  = 4 << 20
	maxRefusalBytes = 200
)

var errNoReport = errors.New("it sent no report in time")

// agentClient calls agents at their pods' own addresses, so that a report depends on neither Services nor DNS. As the
// controller makes every call, it has no port at which anybody could hand in a result.
type agentClient struct{ transport *http.Transport }

func newAgentClient(config *tls.Config) agentClient {
	return agentClient{&http.Transport{
		TLSClientConfig: config, DialContext: (&net.Dialer{Timeout: reportTimeout}).DialContext, TLSHandshakeTimeout: requestTimeout,
		IdleConnTimeout: longestInterval, DisableCompression: true,
	}}
}

func (c agentClient) close() { c.transport.CloseIdleConnections() }

// play has an agent probe until a time, and records its report in the drill.
func (c agentClient) play(ctx context.Context, agent netip.AddrPort, drill *round.Drill, until time.Time) error {
	ctx, cancel := context.WithDeadlineCause(ctx, until.Add(reportTimeout), errNoReport)
	defer cancel()
	exchange := round.Exchange{Asked: time.Now(), Until: until}
	response, err := c.order(ctx, agent, drill.Order(exchange.Asked, until))
	if err != nil {
		return err
	}
	defer response.Body.Close()
	exchange.Acknowledged = time.Now()
	if response.StatusCode != http.StatusOK {
		why, _ := io.ReadAll(io.LimitReader(response.Body, maxRefusalBytes)) // the status says enough without
		return fmt.Errorf("it refuses the order: %s: %s", response.Status, bytes.TrimSpace(why))
	}
	report, err := io.ReadAll(io.LimitReader(response.Body, maxReportBytes))
	if err != nil {
		return err
	}
	if err := json.Unmarshal(report, &exchange.Report); err != nil {
		return err
	}
	drill.Record(exchange)
	return nil
}

func (c agentClient) order(ctx context.Context, agent netip.AddrPort, order wire.Round) (*http.Response, error) {
	body, err := json.Marshal(order)
	if err != nil {
		return nil, err
	}
	address := url.URL{Scheme: "https", Host: agent.String(), Path: wire.RoundPath}
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, address.String(), bytes.NewReader(body))
	if err != nil {
		return nil, err
	}
	request.Header["Idempotency-Key"] = nil // so that it is sent again if the last round's connection has died meanwhile
	return c.transport.RoundTrip(request)
}
