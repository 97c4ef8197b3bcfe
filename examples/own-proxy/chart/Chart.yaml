apiVersion: v2
name: proxy
version: 0.1.0
