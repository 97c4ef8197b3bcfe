apiVersion: v1
kind: ConfigMap
metadata: {name: pool}
data: {subnet: "${NETDRILL_POD_SUBNET}"}
