# Azure Kubernetes Service.
version: 1
provider: aks
systemNodes: {kubernetes.azure.com/mode: [system]}
