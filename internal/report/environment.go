package report

import "maps"

// RecordDigests adds the digests of the images that the cluster ran, by the images' names.
func (r *Run) RecordDigests(digests map[string]string) {
	r.Digests = digests
	for image, digest := range digests {
		r.Environment[digestKey(image)] = digest
	}
}

// EnvironmentWithoutDigests returns the part of the environment that means something to a reader.
func (r *Run) EnvironmentWithoutDigests() map[string]string {
	environment := maps.Clone(r.Environment)
	for image := range r.Digests {
		delete(environment, digestKey(image))
	}
	return environment
}

// digestKey returns the name under which the environment lists an image's digest.
func digestKey(image string) string { return "image " + image }
