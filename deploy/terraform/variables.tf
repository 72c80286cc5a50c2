variable "region" {
  description = "An Oracle Cloud region, such as eu-frankfurt-1."
  type        = string
}

variable "compartment_id" {
  description = "The OCID of the compartment that holds everything."
  type        = string
}

variable "ssh_public_key" {
  description = "The admin's public key, for the user ubuntu."
  type        = string
}

variable "admin_cidr" {
  description = "Where SSH may come from."
  type        = string
}

variable "members_cidr" {
  description = "Where HTTPS may come from."
  type        = string
  default     = "0.0.0.0/0"
}
