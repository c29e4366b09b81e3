prefix   = "demo"
location = "eu-west-1"
