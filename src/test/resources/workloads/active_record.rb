# Two healthy users of Active Record's advisory locks. Takes a database URL and the leader's key.
require "active_record"
require "zlib"

url, leader_key = ARGV
Thread.abort_on_exception = true

class Election < ActiveRecord::Base
  self.abstract_class = true
end

class Tenants < ActiveRecord::Base
  self.abstract_class = true
end

Election.establish_connection(url: url, application_name: "election", pool: 11)
Tenants.establish_connection(url: url, application_name: "tenants", pool: 3)

# One of these becomes the leader, and ten go on polling.
11.times do
  Thread.new do
    sleep 0.5 until Election.connection.get_advisory_lock(Integer(leader_key))
    sleep
  end
end

# A mutex for each tenant.
3.times do
  Thread.new do
    loop do
      key = Zlib.crc32("tenant-#{rand(200)}")
      next unless Tenants.connection.get_advisory_lock(key)

      sleep 0.4
      Tenants.connection.release_advisory_lock(key)
    end
  end
end

sleep
