package idle

import (
	"testing"
	"time"

	. "github.com/onsi/gomega"
)

func TestIdleCoresAreReadFromUptime(t *testing.T) {
	g := NewWithT(t)
	before, err := ParseUptime("100.00 250.50")
	g.Expect(err).NotTo(HaveOccurred())
	after, err := ParseUptime("102.00 253.50")
	after.At = before.At.Add(2 * time.Second)
	g.Expect(after.CoresSince(before), err).To(Equal(1.5))
	g.Expect(ParseUptime("")).Error().To(HaveOccurred())
}
