package effect

// Verb says how much an effect does to its target on a service. Each verb includes the milder ones.
type Verb uint8

// The verbs, from mildest to most severe. The zero value is no verb.
const (
	VerbRead    Verb = iota + 1 // looks
	VerbAdd                     // makes something new, and leaves what is there
	VerbChange                  // alters what is there, in a way that can be altered back
	VerbDestroy                 // cannot be taken back
)

var verbNames = [...]string{VerbRead: "read", VerbAdd: "add", VerbChange: "change", VerbDestroy: "destroy"}

// String returns the verb's name in the catalog and in saved answers.
func (v Verb) String() string { return verbNames[v] }

// ParseVerb is the inverse of String. It returns zero for any other text.
func ParseVerb(name string) Verb {
	for v, known := range verbNames {
		if name == known {
			return Verb(v)
		}
	}
	return 0
}

// Remote is what an effect does on a service: a forge, cluster, cloud, registry, database or web host.
// Its methods accept nil, which stands for a local effect.
type Remote struct {
	Verb Verb
	// Service names the kind of service, as the user knows it: "git", "GitHub", "Kubernetes".
	Service string
	// Target is the place on the service, in the user's words. It is empty if it cannot be known,
	// and then no remembered answer covers the effect.
	Target string
	// Scope narrows the target for this verb, as the branches of a push do.
	Scope string
	// Uploads is set when it sends the contents of local files to the target.
	Uploads bool
	// Project is set when the target is one of the project's own git remotes, or its repository on a forge.
	Project bool
}

// Destroys reports whether the effect cannot be taken back.
func (r *Remote) Destroys() bool { return r != nil && r.Verb == VerbDestroy }

// UploadsFiles reports whether the effect sends local files to a host.
func (r *Remote) UploadsFiles() bool { return r != nil && r.Uploads }

// ReadsProject reports whether the effect only reads one of the project's own remotes.
func (r *Remote) ReadsProject() bool {
	return r != nil && r.Project && r.Verb == VerbRead && !r.Uploads
}
