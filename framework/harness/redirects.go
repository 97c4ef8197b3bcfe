package harness

import (
	"context"
	"fmt"
	"net/http"
	"strings"

	"github.com/onsi/ginkgo/v2"
	"k8s.io/client-go/rest"

	"github.com/netdrill/netdrill/fixtures/agent/wire"
	"github.com/netdrill/netdrill/framework/model"
)

// Redirect is how a follower points to its leader.
type Redirect string

// The redirects.
const (
	ToName    Redirect = wire.WritePath
	ToAddress Redirect = wire.WriteByAddressPath
)

// Writing makes each target's requests writes, which followers redirect to a leader: once for each kind of redirect.
func (t Targets) Writing(leader model.Pod) Targets {
	var writes Targets
	for _, target := range t {
		for _, redirect := range []Redirect{ToName, ToAddress} {
			target.Path = string(redirect)
			target.Leader = leader.Name
			writes = append(writes, target)
		}
	}
	return writes
}

// WriteThroughAPIServer sends one write through the API server's Service proxy. The fact is its status, and the host
// to which it redirects. That is not followed, as the suite itself stands outside the seal.
func (s *Service) WriteThroughAPIServer(ctx context.Context, name string, redirect Redirect) Fact {
	ginkgo.GinkgoHelper()
	e := s.env
	transport, err := rest.TransportFor(e.drill.API.RESTConfig())
	e.Require(err, "connect to the API server")
	url := e.drill.API.CoreV1().RESTClient().Get().Namespace(e.Namespace).
		Resource("services").Name(s.name() + ":http").SubResource("proxy").Suffix(string(redirect)).URL()
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, url.String(), nil)
	e.Require(err, "make a request")
	response, err := transport.RoundTrip(request)
	e.Require(err, "ask the API server's proxy")
	defer response.Body.Close()
	if location, err := response.Location(); err == nil {
		return e.Fact(name, fmt.Sprintf("%d to %s", response.StatusCode, strings.TrimSuffix(location.Hostname(), ".")))
	}
	return e.Fact(name, response.Status)
}
