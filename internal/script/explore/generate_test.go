package explore

import (
	"slices"
	"testing"

	"github.com/google/go-cmp/cmp/cmpopts"
	. "github.com/onsi/gomega"

	"github.com/netdrill/netdrill/framework/profile"
	"github.com/netdrill/netdrill/internal/script"
)

func load(t *testing.T, name string) profile.Profile {
	t.Helper()
	p, err := profile.Load(name)
	NewWithT(t).Expect(err).NotTo(HaveOccurred())
	return p
}

func marshal(t *testing.T, s script.Script, p profile.Profile) string {
	t.Helper()
	text, err := s.Marshal(p, "a comment\rsteps: []\nof two lines")
	NewWithT(t).Expect(err).NotTo(HaveOccurred())
	return string(text)
}

func TestASeedGivesTheSameScriptsAndTheyReadBackAsTheyAre(t *testing.T) {
	for _, name := range []string{profile.Default, "ptp-nftables-dual"} {
		g, p := NewWithT(t), load(t, name)
		for index := range 15 {
			generated := generate(1, index, p).script
			text := marshal(t, generated, p)
			g.Expect(marshal(t, generate(1, index, p).script, p)).To(Equal(text))
			g.Expect(marshal(t, generate(2, index, p).script, p)).NotTo(Equal(text))

			read, err := script.Parse("generated.yaml", []byte(text), p)
			g.Expect(err).NotTo(HaveOccurred(), text)
			g.Expect(read.Steps).To(HaveLen(len(generated.Steps)))
			for i, step := range read.Steps {
				g.Expect(step.Actions).To(BeComparableTo(generated.Steps[i].Actions, cmpopts.EquateEmpty()))
			}
		}
	}
}

func TestTenMinutesOfScriptsHaveEveryTraitThatTheirClusterAllows(t *testing.T) {
	const ipv6First = "IPv6 first"
	g := NewWithT(t)
	traitsOn := func(name string) (seen []string) {
		p := load(t, name)
		for index := range 40 {
			world := script.NewWorld(p)
			for _, action := range slices.Concat(newDraft(generate(1, index, p).script.Steps)...) {
				g.Expect(world.Do(action)).To(Succeed())
				for service := range world.Services {
					seen = append(seen, world.Traits(service)...)
				}
			}
		}
		return slices.Compact(slices.Sorted(slices.Values(seen)))
	}
	g.Expect(append(traitsOn(profile.Default), ipv6First)).To(ConsistOf(script.AllTraits()))
	g.Expect(traitsOn("ptp-nftables-dual")).To(ContainElement(ipv6First))
}
