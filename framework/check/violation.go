package check

// Violation names the guarantee that was broken.
type Violation string

// The violations.
const (
	Stranger          Violation = "stranger"            // a pod that never backed the Service answered
	StaleBackend      Violation = "stale-backend"       // a pod answered that may not, or may no longer
	ForbiddenClient   Violation = "forbidden-client"    // a client that source ranges or a policy forbid was answered
	MissingBackend    Violation = "missing-backend"     // a pod got no share of the traffic
	Unanswered        Violation = "unanswered"          // a request that must be served was not
	Interrupted       Violation = "interrupted"         // a request was lost before the deadline, and the cause does not explain that
	NotRefused        Violation = "not-refused"         // a request that must be refused failed in another way
	LeftCluster       Violation = "left-cluster"        // no rule took a request, or no pod has the address that one gave it
	GarbledReply      Violation = "garbled-reply"       // the reply was not to this request
	WrongPort         Violation = "wrong-port"          // the right pod answered on the wrong port
	WrongSource       Violation = "wrong-source"        // the backend saw a source address that it must not
	WrongReplyAddress Violation = "wrong-reply-address" // a UDP reply came from elsewhere than was asked
	WrongRecords      Violation = "wrong-records"       // a look-up gave the wrong answer
	WrongStatus       Violation = "wrong-status"        // a health check gave the wrong answer
	WrongState        Violation = "wrong-state"         // a fact about the cluster was not as it should be
	AffinityStuck     Violation = "affinity-stuck"      // affinity outlived its time-out
	AffinityBroken    Violation = "affinity-broken"     // a client with affinity changed backend
	AffinityShared    Violation = "affinity-shared"     // all clients were given one backend
	FlowMoved         Violation = "flow-moved"          // a held connection or flow left a backend that was still good
	ConnectionCut     Violation = "connection-cut"      // a held connection was broken while its backend was still good
	TooLate           Violation = "too-late"            // a stage was not reached by its deadline
	TooEarly          Violation = "too-early"           // a stage was reached before it was allowed
	TooSlow           Violation = "too-slow"            // requests took many times as long as like ones that pass no proxy
)

// Violations returns them all.
func Violations() []Violation {
	return []Violation{
		Stranger, StaleBackend, ForbiddenClient, MissingBackend, Unanswered, Interrupted, NotRefused, LeftCluster, GarbledReply,
		WrongPort, WrongSource, WrongReplyAddress, WrongRecords, WrongStatus, WrongState,
		AffinityStuck, AffinityBroken, AffinityShared, FlowMoved, ConnectionCut, TooLate, TooEarly, TooSlow,
	}
}
