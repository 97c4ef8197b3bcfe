# A manifest as it might come in a bug report: "the shop works, but not its metrics, nor on every node".
apiVersion: apps/v1
kind: Deployment
metadata:
  name: shop
spec:
  replicas: 1
  selector:
    matchLabels: {app: shop}
  template:
    metadata:
      labels: {app: shop}
    spec:
      containers:
        - name: shop
          image: shop:2.4
          ports:
            - {name: web, containerPort: 8080}
            - {name: metrics, containerPort: 9090}
---
apiVersion: v1
kind: Service
metadata:
  name: shop
spec:
  type: LoadBalancer
  externalTrafficPolicy: Local
  selector: {app: shop}
  ports:
    - {name: web, port: 80, targetPort: web}
---
apiVersion: v1
kind: Service
metadata:
  name: shop-metrics
spec:
  selector: {app: shop}
  ports:
    - {port: 9100}
