# Amazon Elastic Kubernetes Service.
version: 1
provider: eks
