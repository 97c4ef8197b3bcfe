package company

import (
	"context"
	"io"
	"net/rpc"
)

const serviceName = "Member"

// Serve lets the process at the other end of a connection act as a member, until that connection ends.
func Serve(m Member, connection io.ReadWriteCloser) {
	server := rpc.NewServer()
	if err := server.RegisterName(serviceName, service{m}); err != nil {
		panic(err) // only a mistake in service's methods causes one
	}
	server.ServeConn(connection)
}

type service struct{ member Member }

// Meet needs no context, as every meeting ends once the drills have left.
func (s service) Meet(arrival Arrival, meeting *Meeting) (err error) {
	*meeting, err = s.member.Meet(context.Background(), arrival)
	return err
}

// Dial returns the member that Serve offers at the other end of a connection.
func Dial(connection io.ReadWriteCloser) Member { return remote{rpc.NewClient(connection)} }

type remote struct{ client *rpc.Client }

func (r remote) Meet(ctx context.Context, arrival Arrival) (Meeting, error) {
	var meeting Meeting
	select {
	case <-ctx.Done():
		return Meeting{}, context.Cause(ctx)
	case call := <-r.client.Go(serviceName+".Meet", arrival, &meeting, nil).Done:
		return meeting, call.Error
	}
}
