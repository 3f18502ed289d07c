# Twelve clusters in three shards of two replicas.
shards: 3
replicaCount: 2
config:
  clusters:
    - {name: accounts, url: "postgresql://lock_exporter@accounts-a,accounts-b/postgres", password-file: /secrets/accounts-db/password}
    - {name: billing, url: "postgresql://lock_exporter@billing-a,billing-b/postgres", password-file: /secrets/billing-db/password}
    - {name: catalog, url: "postgresql://lock_exporter@catalog-a,catalog-b/postgres", password-file: /secrets/catalog-db/password}
    - {name: delivery, url: "postgresql://lock_exporter@delivery-a,delivery-b/postgres", password-file: /secrets/delivery-db/password}
    - {name: events, url: "postgresql://lock_exporter@events-a,events-b/postgres", password-file: /secrets/events-db/password}
    - {name: invoices, url: "postgresql://lock_exporter@invoices-a,invoices-b/postgres", password-file: /secrets/invoices-db/password}
    - {name: ledger, url: "mysql://lock_exporter@ledger-a,ledger-b", password-file: /secrets/mysql/password}
    - {name: orders, url: "mysql://lock_exporter@orders-a,orders-b", password-file: /secrets/mysql/password}
    - {name: payments, url: "mysql://lock_exporter@payments-a,payments-b", password-file: /secrets/mysql/password}
    - {name: reports, url: "mysql://lock_exporter@reports-a,reports-b", password-file: /secrets/mysql/password}
    - {name: search, url: "mysql://lock_exporter@search-a,search-b", password-file: /secrets/mysql/password}
    - {name: shop, url: "mysql://lock_exporter@shop-a,shop-b", password-file: /secrets/mysql/password}
  locks:
    - {name: nightly, key: "42", max-hold: 2h}
