-- Finds genes in random DNA with a pipeline of coroutines (lines, records, strands,
-- proteins), and indexes the proteins by their three-letter motifs.

local BASES, SHORTEST_PROTEIN = "TCAG", 20
local samples, seed = tonumber(arg[1]), 1953
local partner = { A = "T", T = "A", C = "G", G = "C" }

local function random(limit)
  seed = seed * 48271 % 2147483647
  return seed % limit
end

-- The standard genetic code, with codons counted in the order of BASES.
local function codon_table()
  local acids = "FFLLSSSSYY**CC*WLLLLPPPPHHQQRRRRIIIMTTTTNNKKSSRRVVVVAAAADDEEGGGG"
  local code = {}
  for number = 0, 63 do
    local first, second, third = math.floor(number / 16) + 1, math.floor(number / 4) % 4 + 1, number % 4 + 1
    code[BASES:sub(first, first) .. BASES:sub(second, second) .. BASES:sub(third, third)] = acids:sub(number + 1, number + 1)
  end
  return code
end
local code = codon_table()

-- Every stage yields strings, and nil once it has run dry.
local fasta_lines = coroutine.wrap(function()
  for sample = 1, samples do
    coroutine.yield(">sample" .. sample)
    for _ = 1, random(12) + 4 do
      local line = ""
      for _ = 1, 60 do
        local base = random(4) + 1
        line = line .. BASES:sub(base, base)
      end
      -- Repeats are marked in lower case.
      if random(5) == 0 then line = line:lower() end
      coroutine.yield(line)
    end
  end
end)

local records = coroutine.wrap(function()
  local line = fasta_lines()
  while line do
    local name, rows = line:sub(2), {}
    line = fasta_lines()
    while line and line:sub(1, 1) ~= ">" do
      rows[#rows + 1] = line:upper()
      line = fasta_lines()
    end
    coroutine.yield(name, table.concat(rows))
  end
end)

local function reverse_complement(dna)
  local result = {}
  for position = #dna, 1, -1 do result[#result + 1] = partner[dna:sub(position, position)] end
  return table.concat(result)
end

local strands = coroutine.wrap(function()
  for name, dna in records do
    coroutine.yield(name .. "+", dna)
    coroutine.yield(name .. "-", reverse_complement(dna))
  end
end)

-- Empty when the strand ends before a stop codon.
local function translate(dna, start)
  local protein = ""
  for position = start, #dna - 2, 3 do
    local acid = code[dna:sub(position, position + 2)]
    if acid == "*" then return protein end
    protein = protein .. acid
  end
  return ""
end

local proteins = coroutine.wrap(function()
  for name, dna in strands do
    -- A start codon inside a gene of the same frame begins no new gene.
    local free_from = { 0, 0, 0 }
    local start = dna:find("ATG", 1, true)
    while start do
      local frame = start % 3 + 1
      if start >= free_from[frame] then
        local protein = translate(dna, start)
        free_from[frame] = start + #protein * 3
        if #protein >= SHORTEST_PROTEIN then coroutine.yield(name, protein) end
      end
      start = dna:find("ATG", start + 1, true)
    end
  end
end)

local function index_motifs(motifs, protein, gene)
  for position = 2, #protein - 2 do
    local motif = protein:sub(position, position + 2)
    local genes = motifs[motif]
    if not genes then
      motifs[motif] = { gene }
    elseif genes[#genes] ~= gene then
      genes[#genes + 1] = gene
    end
  end
end

local motifs, genes, longest, longest_name = {}, 0, 0, ""
for name, protein in proteins do
  genes = genes + 1
  index_motifs(motifs, protein, genes)
  if #protein > longest then longest, longest_name = #protein, name end
end
local distinct, most, commonest = 0, 0, ""
for motif, found in pairs(motifs) do
  distinct = distinct + 1
  if #found > most or (#found == most and motif < commonest) then most, commonest = #found, motif end
end
print(("%d genes, the longest of %d residues on %s"):format(genes, longest, longest_name))
print(("%d motifs, with %s in %d genes"):format(distinct, commonest, most))
