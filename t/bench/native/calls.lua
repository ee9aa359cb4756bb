-- The same through LuaJIT's FFI.
local ffi = require("ffi")
ffi.cdef("int add(int, int); double scale(double, int); long first(const long *);")
local library, calls = ffi.load(arg[1]), tonumber(arg[2])
local items = ffi.new("long[1]")

local function timed(name, loop)
  local start = os.clock()
  loop()
  print(string.format("%s %.1f ns", name, (os.clock() - start) * 1e9 / calls))
end

timed("add", function()
  local sum = 0
  for _ = 1, calls do sum = library.add(sum, 1) end
end)
timed("scale", function()
  for count = 1, calls do library.scale(1.5, count) end
end)
timed("first", function()
  for _ = 1, calls do library.first(items) end
end)
