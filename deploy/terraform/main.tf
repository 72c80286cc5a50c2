# One small host on Oracle Cloud, with Docker installed, for ../compose.yaml.
# Untested: it has been neither planned nor applied. No secret passes through it, so its state holds none.

terraform {
  required_version = ">= 1.5"
  required_providers {
    oci = {
      source  = "oracle/oci"
      version = ">= 6.0"
    }
  }
}

provider "oci" {
  region = var.region
}

locals {
  name  = "pact-team"
  shape = "VM.Standard.A1.Flex"
  tcp   = "6"
}

data "oci_identity_availability_domains" "all" {
  compartment_id = var.compartment_id
}

data "oci_core_images" "ubuntu" {
  compartment_id           = var.compartment_id
  operating_system         = "Canonical Ubuntu"
  operating_system_version = "24.04"
  shape                    = local.shape
  sort_by                  = "TIMECREATED"
  sort_order               = "DESC"
}

resource "oci_core_vcn" "team" {
  compartment_id = var.compartment_id
  display_name   = local.name
  cidr_blocks    = ["10.0.0.0/24"]
}

resource "oci_core_internet_gateway" "team" {
  compartment_id = var.compartment_id
  vcn_id         = oci_core_vcn.team.id
}

resource "oci_core_route_table" "team" {
  compartment_id = var.compartment_id
  vcn_id         = oci_core_vcn.team.id

  route_rules {
    destination       = "0.0.0.0/0"
    network_entity_id = oci_core_internet_gateway.team.id
  }
}

resource "oci_core_security_list" "team" {
  compartment_id = var.compartment_id
  vcn_id         = oci_core_vcn.team.id

  egress_security_rules {
    destination = "0.0.0.0/0"
    protocol    = "all"
  }

  dynamic "ingress_security_rules" {
    for_each = { 22 = var.admin_cidr, 443 = var.members_cidr }
    iterator = port

    content {
      source   = port.value
      protocol = local.tcp
      tcp_options {
        min = port.key
        max = port.key
      }
    }
  }
}

resource "oci_core_subnet" "team" {
  compartment_id    = var.compartment_id
  vcn_id            = oci_core_vcn.team.id
  cidr_block        = "10.0.0.0/24"
  route_table_id    = oci_core_route_table.team.id
  security_list_ids = [oci_core_security_list.team.id]
}

resource "oci_core_instance" "team" {
  compartment_id      = var.compartment_id
  availability_domain = data.oci_identity_availability_domains.all.availability_domains[0].name
  display_name        = local.name
  shape               = local.shape

  shape_config {
    ocpus         = 2
    memory_in_gbs = 6
  }

  source_details {
    source_type = "image"
    source_id   = data.oci_core_images.ubuntu.images[0].id
  }

  create_vnic_details {
    subnet_id        = oci_core_subnet.team.id
    assign_public_ip = true
  }

  metadata = {
    ssh_authorized_keys = var.ssh_public_key
    user_data           = filebase64("${path.module}/cloud-init.yaml")
  }

  # The database is on the boot volume, so a newer image or a changed key must not replace the host.
  preserve_boot_volume = true
  lifecycle {
    ignore_changes = [source_details, metadata]
  }
}

output "address" {
  description = "Point the service's DNS name here."
  value       = oci_core_instance.team.public_ip
}
