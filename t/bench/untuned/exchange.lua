-- A stock exchange for one share: traders, order types and a matching book.

local function class(parent)
  local self = setmetatable({}, { __index = parent })
  self.__index = self
  return self
end

local function new(kind)
  local object = setmetatable({}, kind)
  if object.init then object:init() end
  return object
end

local Random = class()

function Random:init() self.state = 90210 end

function Random:below(limit)
  self.state = self.state * 48271 % 2147483647
  return self.state % limit
end

local Order = class()

-- The side is 1 for a buyer and -1 for a seller.
function Order:setup(owner, side, price, quantity)
  self.owner, self._side, self._price, self._remaining = owner, side, price, quantity
  return self
end

function Order:side() return self._side end
function Order:price() return self._price end
function Order:remaining() return self._remaining end
function Order:visible() return self:remaining() end
function Order.may_rest() return true end

function Order:accepts(offered)
  return (self:price() - offered) * self:side() >= 0
end

function Order:fill(quantity, price)
  self._remaining = self._remaining - quantity
  self.owner:settle(self:side() * quantity, price)
end

local MarketOrder = class(Order)

function MarketOrder.accepts() return true end
function MarketOrder.may_rest() return false end

local IcebergOrder = class(Order)

function IcebergOrder:visible() return math.min(self:remaining(), 20) end

local Book = class()

function Book:init()
  self.last_price, self.trades = 1000, 0
  self:clear()
end

function Book:clear() self.bids, self.asks = {}, {} end
function Book:queue(side) return side < 0 and self.asks or self.bids end

-- The best order is kept last, where it is cheap to remove.
function Book:rest(order)
  local queue, price = self:queue(order:side()), order:price()
  local at = #queue
  while at > 0 and queue[at]:accepts(price) do
    queue[at + 1] = queue[at]
    at = at - 1
  end
  queue[at + 1] = order
end

function Book:submit(order)
  local opposite = self:queue(-order:side())
  while true do
    local wanted = order:remaining()
    if wanted == 0 then return end
    local best = opposite[#opposite]
    if not best then break end
    local price = best:price()
    if not order:accepts(price) then break end
    local quantity = math.min(best:visible(), wanted)
    order:fill(quantity, price)
    best:fill(quantity, price)
    self:record(price)
    if best:remaining() == 0 then opposite[#opposite] = nil end
  end
  if order:may_rest() then self:rest(order) end
end

function Book:record(price)
  self.trades = self.trades + 1
  self.last_price = price
end

local Trader = class()

function Trader:init() self.cash, self.shares = 0, 0 end

function Trader:settle(shares, price)
  self.shares = self.shares + shares
  self.cash = self.cash - shares * price
end

function Trader.choose_side(_, _, random) return random:below(2) * 2 - 1 end
function Trader.blank_order() return new(Order), 40 end

function Trader:act(book, random)
  local price = book.last_price
  local side = self:choose_side(price, random)
  local order, largest = self:blank_order()
  price = price + (random:below(12) - 8) * side
  book:submit(order:setup(self, side, price, random:below(largest) + 1))
end

local Speculator = class(Trader)

function Speculator.blank_order() return new(MarketOrder), 60 end

local Fund = class(Trader)

function Fund.choose_side(_, price, random)
  return price > random:below(40) + 980 and -1 or 1
end

function Fund.blank_order() return new(IcebergOrder), 120 end

local random, book, traders = new(Random), new(Book), {}
for i, kind in ipairs { Trader, Fund, Trader, Speculator, Trader, Trader, Speculator, Fund, Trader } do
  traders[i] = new(kind)
end

for sent = 1, tonumber(arg[1]) do
  traders[random:below(#traders) + 1]:act(book, random)
  if sent % 500 == 0 then book:clear() end
end

local checksum = 0
for _, trader in ipairs(traders) do
  checksum = (checksum * 31 + math.abs(trader.cash + trader.shares)) % 1000000007
end

print("trades " .. book.trades)
print("last price " .. book.last_price)
print("accounts " .. checksum)
