#cloud-config
package_update: true
packages: [docker.io, docker-buildx, docker-compose-v2, git]
runcmd:
  - [usermod, --append, --groups, docker, ubuntu]
