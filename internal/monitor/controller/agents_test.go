//go:build linux

package controller

import (
	"crypto/tls"
	"errors"
	"fmt"
	"net"
	"net/netip"
	"os"
	"path/filepath"
	"sync/atomic"
	"testing"
	"time"

	. "github.com/onsi/gomega"

	"github.com/netdrill/netdrill/fixtures/agent/wire"
	"github.com/netdrill/netdrill/framework/model"
	"github.com/netdrill/netdrill/internal/base/command"
	"github.com/netdrill/netdrill/internal/monitor/round"
)

func listenOnLoopback(t *testing.T) (net.Listener, netip.AddrPort) {
	t.Helper()
	listener, err := new(net.ListenConfig).Listen(t.Context(), "tcp", "127.0.0.1:0")
	NewWithT(t).Expect(err).NotTo(HaveOccurred())
	t.Cleanup(func() { listener.Close() })
	return listener, listener.Addr().(*net.TCPAddr).AddrPort()
}

// startAgent runs the real one, as the pod with the UID "agent".
func startAgent(t *testing.T, files map[string][]byte) netip.AddrPort {
	t.Helper()
	g, dir := NewWithT(t), t.TempDir()
	for name, text := range files {
		g.Expect(os.WriteFile(filepath.Join(dir, name), text, 0o600)).To(Succeed())
	}
	g.Expect(command.New("go", "build", "-o", dir, "../../../fixtures/agent").Run(t.Context())).To(Succeed())
	reserved, address := listenOnLoopback(t)
	g.Expect(reserved.Close()).To(Succeed())
	agent := command.Command{Args: []string{filepath.Join(dir, "agent"), "serve", "--rounds=" + address.String(), "--keys=" + dir}, Env: []string{"POD_UID=agent"}}.
		Prepare(t.Context())
	g.Expect(agent.Start()).To(Succeed())
	t.Cleanup(func() { _ = agent.Wait() })
	g.Eventually(func() error {
		conn, err := new(net.Dialer).DialContext(t.Context(), "tcp", address.String())
		if err != nil {
			return err
		}
		return conn.Close()
	}, 10*time.Second).Should(Succeed())
	return address
}

func TestOnlyItsControllerCanAimAnAgentAndOnlyItsAgentCanReport(t *testing.T) {
	g := NewWithT(t)
	ours, err := newKeys()
	theirs, err2 := newKeys()
	g.Expect(errors.Join(err, err2)).To(Succeed())
	agent := startAgent(t, ours)
	server, target := listenOnLoopback(t)
	var connections atomic.Int64
	go func() {
		for conn, err := server.Accept(); err == nil; conn, err = server.Accept() {
			connections.Add(1)
			conn.Close()
		}
	}()

	play := func(uid string, length time.Duration, change func(*tls.Config)) (round.Result, error) {
		config, err := clientConfig(ours)
		g.Expect(err).NotTo(HaveOccurred())
		change(config)
		plan := round.Plan{Began: time.Now(), Ends: time.Now().Add(length), Watched: []round.Watched{{Name: "shop/db", Addresses: []netip.AddrPort{target}}}}
		drill := plan.For(model.Pod{UID: uid, Address: agent.Addr()})
		if err := newAgentClient(config).play(t.Context(), agent, drill, plan.Ends); err != nil {
			return round.Result{}, err
		}
		return drill.Judge(), nil
	}
	showing := func(certificate, key []byte) func(*tls.Config) {
		pair, err := tls.X509KeyPair(certificate, key)
		g.Expect(err).NotTo(HaveOccurred())
		return func(config *tls.Config) {
			config.GetClientCertificate = func(*tls.CertificateRequestInfo) (*tls.Certificate, error) { return &pair, nil }
		}
	}
	asItIs := func(*tls.Config) {}
	another, err := clientConfig(theirs)
	g.Expect(err).NotTo(HaveOccurred())

	for name, change := range map[string]func(*tls.Config){
		"a caller without a key":          func(config *tls.Config) { config.Certificates = nil },
		"another monitor's controller":    showing(theirs[wire.ControllerCertificate], theirs[controllerKey]),
		"an agent of the same monitor":    showing(ours[wire.AgentCertificate], ours[wire.AgentKey]),
		"an agent that has the wrong key": func(config *tls.Config) { config.RootCAs = another.RootCAs },
	} {
		g.Expect(play("agent", time.Second, change)).Error().To(HaveOccurred(), name)
	}
	g.Expect(play("an-earlier-pod", time.Second, asItIs)).Error().To(MatchError(ContainSubstring("another agent has this address")))
	g.Expect(play("agent", time.Hour, asItIs)).Error().To(MatchError(ContainSubstring(fmt.Sprint("may last ", wire.LongestRound))))
	g.Expect(connections.Load()).To(BeZero())

	result, err := play("agent", 2*time.Second, asItIs)
	g.Expect(err).NotTo(HaveOccurred())
	g.Expect(result.Watched["shop/db"]).To(And(HaveField("Made", BeNumerically(">", 0)), HaveField("Failed", 0)))
	g.Eventually(connections.Load).ShouldNot(BeZero())
}
