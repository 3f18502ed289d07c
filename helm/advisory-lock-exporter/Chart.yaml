apiVersion: v2
name: advisory-lock-exporter
description: Prometheus exporter for PostgreSQL advisory locks and MySQL/MariaDB user-level locks
type: application
version: 0.2.0
appVersion: "0.2.0"
keywords: [prometheus, exporter, postgresql, mysql, mariadb, locks]
annotations:
  artifacthub.io/license: Apache-2.0
