-- A discrete-event simulation of queues. Twin of simulation.pir.
local seed = 1
local function random(bound)
  seed = seed * 48271 % 2147483647
  return seed % bound
end
local function delay(longest) return random(1000) * longest / 1000 end

local function class(parent)
  local cls = {}
  cls.__index = cls
  return setmetatable(cls, parent)
end

local agenda, counters = {}, {}
local Event, Counter = class(), class()
local Arrival, Departure = class(Event), class(Event)

function Event:time() return self.at end

function Event:schedule(when)
  self.at = when
  local slot = #agenda
  while slot > 0 and agenda[slot]:time() <= when do
    agenda[slot + 1] = agenda[slot]
    slot = slot - 1
  end
  agenda[slot + 1] = self
end

function Arrival.new() return setmetatable({ at = 0 }, Arrival) end

function Arrival:happen()
  local now = self:time()
  counters[random(8) + 1]:enter(now)
  Arrival.new():schedule(now + delay(2))
end

function Departure:happen() self.counter:leave(self:time()) end

function Counter:enter(now)
  local queue = self.queue
  queue[#queue + 1] = now
  if #queue == 1 then self:serve(now) end
end

function Counter:serve(now)
  setmetatable({ at = 0, counter = self }, Departure):schedule(now + delay(13))
end

function Counter:leave(now)
  self.waited = self.waited + (now - table.remove(self.queue, 1))
  self.served = self.served + 1
  if self.queue[1] then self:serve(now) end
end

for i = 1, 8 do counters[i] = setmetatable({ queue = {}, served = 0, waited = 0 }, Counter) end
Arrival.new():schedule(0)
for _ = 1, tonumber(arg[1]) do table.remove(agenda):happen() end
for _, counter in ipairs(counters) do
  print(string.format("%d served in %.3f", counter.served, counter.waited / counter.served))
end
