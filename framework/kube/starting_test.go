package kube_test

import (
	"testing"
	"testing/synctest"
	"time"

	. "github.com/onsi/gomega"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/kubernetes/fake"

	"github.com/netdrill/netdrill/framework/cluster"
	"github.com/netdrill/netdrill/framework/kube"
)

func TestOnlyARefusalThatLastsIsReported(t *testing.T) {
	for pods, want := range map[int32]OmegaMatcher{
		0: MatchError("the API refuses the pods of web: exceeded quota"),
		1: Succeed(),
	} {
		synctest.Test(t, func(t *testing.T) {
			g := NewWithT(t)
			meta := metav1.ObjectMeta{Namespace: "shop", Name: "web"}
			refusals := kube.NewRefusals(&cluster.API{Interface: fake.NewClientset(
				&appsv1.ReplicaSet{ObjectMeta: meta, Spec: appsv1.ReplicaSetSpec{Replicas: new(int32(1))}, Status: appsv1.ReplicaSetStatus{Replicas: pods}},
				&corev1.Event{
					ObjectMeta: meta, InvolvedObject: corev1.ObjectReference{Kind: "ReplicaSet", Name: "web"},
					Reason: "FailedCreate", Message: "Error creating: exceeded quota",
				},
			)}, "shop")
			<-time.After(time.Minute)
			g.Expect(refusals.Lasting(t.Context())).To(Succeed(), "it has only just been seen")
			<-time.After(10 * time.Second)
			g.Expect(refusals.Lasting(t.Context())).To(want)
		})
	}
}
