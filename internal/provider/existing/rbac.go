package existing

import _ "embed"

// RBAC is a ClusterRole with all that a run needs.
//
//go:embed rbac.yaml
var RBAC string
