// A healthy job queue. Takes a database URL. pg-boss takes transaction locks of its own, and each job locks its order.
const PgBoss = require('pg-boss')
const { Pool } = require('pg')
const { setTimeout: sleep } = require('node:timers/promises')

const ORDERS = 7
const connectionString = process.argv[2]

async function main() {
  const boss = new PgBoss({ connectionString, application_name: 'queue', max: 3, maintenanceIntervalSeconds: 1 })
  const pool = new Pool({ connectionString, application_name: 'queue-worker', max: 2 })
  await boss.start()
  await boss.createQueue('orders')
  await boss.work('orders', { pollingIntervalSeconds: 0.5 }, async ([job]) => {
    const client = await pool.connect()
    await client.query('SELECT pg_advisory_lock($1, $2)', [ORDERS, job.data.order])
    await sleep(400)
    await client.query('SELECT pg_advisory_unlock($1, $2)', [ORDERS, job.data.order])
    client.release()
  })
  for (let order = 1; ; order++) {
    await boss.send('orders', { order })
    await sleep(500)
  }
}

main()
