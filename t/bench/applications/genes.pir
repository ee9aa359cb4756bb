# Finds genes in random DNA with a pipeline of coroutines (lines, records, strands,
# proteins), and indexes the proteins by their three-letter motifs.
# size: 1400

.const string BASES = "TCAG"
.const int SHORTEST_PROTEIN = 20

.sub random
  .param int limit
  get_global $P0, "seed"
  set $I0, $P0
  mul $I0, $I0, 48271
  mod $I0, $I0, 2147483647
  set $P0, $I0
  mod $I0, $I0, limit
  .return ($I0)
.end

# The standard genetic code, with codons counted in the order of BASES.
.sub codon_table
  .local pmc table
  .local int number
  .local string codon
  table = new "Hash"
  number = 0
each_codon:
  $I0 = number / 16
  codon = substr BASES, $I0, 1
  $I0 = number / 4
  $I0 = $I0 % 4
  $S0 = substr BASES, $I0, 1
  codon = concat codon, $S0
  $I0 = number % 4
  $S0 = substr BASES, $I0, 1
  codon = concat codon, $S0
  $S0 = substr "FFLLSSSSYY**CC*WLLLLPPPPHHQQRRRRIIIMTTTTNNKKSSRRVVVVAAAADDEEGGGG", number, 1
  table[codon] = $S0
  inc number
  if number < 64 goto each_codon
  .return (table)
.end

# Every stage yields strings, and an empty one once it has run dry.
.sub fasta_lines
  .local int samples, sample, rows, column
  .local string line
  $P0 = get_global "samples"
  samples = $P0
  sample = 1
each_sample:
  $S0 = sample
  line = concat ">sample", $S0
  .yield (line)
  rows = random(12)
  rows += 4
each_row:
  line = ""
  column = 0
each_base:
  $I0 = random(4)
  $S0 = substr BASES, $I0, 1
  line = concat line, $S0
  inc column
  if column < 60 goto each_base
  # Repeats are marked in lower case.
  $I0 = random(5)
  if $I0 goto emit
  line = downcase line
emit:
  .yield (line)
  dec rows
  if rows goto each_row
  inc sample
  if sample <= samples goto each_sample
  .yield ("")
.end

.sub records
  .local pmc rows
  .local string line, name
  line = fasta_lines()
each_record:
  name = substr line, 1
  rows = new "ResizableStringArray"
each_line:
  line = fasta_lines()
  if line == "" goto complete
  $S0 = substr line, 0, 1
  if $S0 == ">" goto complete
  line = upcase line
  push rows, line
  goto each_line
complete:
  $S0 = join "", rows
  .yield (name, $S0)
  if line != "" goto each_record
  .yield ("", "")
.end

.sub reverse_complement
  .param string dna
  .local pmc partner, result
  .local int position
  partner = get_global "partner"
  result = new "ResizableStringArray"
  position = length dna
each_base:
  dec position
  $S0 = substr dna, position, 1
  $S0 = partner[$S0]
  push result, $S0
  if position goto each_base
  $S0 = join "", result
  .return ($S0)
.end

.sub strands
  .local string name, dna
each_record:
  (name, dna) = records()
  if name == "" goto dry
  $S0 = concat name, "+"
  .yield ($S0, dna)
  $S0 = concat name, "-"
  dna = reverse_complement(dna)
  .yield ($S0, dna)
  goto each_record
dry:
  .yield ("", "")
.end

# Empty when the strand ends before a stop codon.
.sub translate
  .param string dna
  .param int position
  .local pmc code
  .local string protein, acid
  .local int last
  code = get_global "code"
  last = length dna
  last -= 3
  protein = ""
each_codon:
  if position > last goto unfinished
  $S0 = substr dna, position, 3
  acid = code[$S0]
  if acid == "*" goto stopped
  protein = concat protein, acid
  position += 3
  goto each_codon
stopped:
  .return (protein)
unfinished:
  .return ("")
.end

.sub proteins
  .local string name, dna, protein
  .local int start, frame, size
  .local pmc free_from
each_strand:
  (name, dna) = strands()
  if name == "" goto dry
  # A start codon inside a gene of the same frame begins no new gene.
  free_from = new "FixedIntegerArray", 3
  free_from[0] = 0
  free_from[1] = 0
  free_from[2] = 0
  start = -1
each_start:
  inc start
  start = index dna, "ATG", start
  if start < 0 goto each_strand
  frame = start % 3
  $I0 = free_from[frame]
  if start < $I0 goto each_start
  protein = translate(dna, start)
  size = length protein
  $I0 = size * 3
  $I0 += start
  free_from[frame] = $I0
  if size < SHORTEST_PROTEIN goto each_start
  .yield (name, protein)
  goto each_start
dry:
  .yield ("", "")
.end

.sub index_motifs
  .param pmc motifs
  .param string protein
  .param int gene
  .local pmc genes
  .local int position, last
  last = length protein
  last -= 3
  position = 1
each_motif:
  $S0 = substr protein, position, 3
  genes = motifs[$S0]
  unless null genes goto known
  genes = new "ResizableIntegerArray"
  motifs[$S0] = genes
  goto record
known:
  $I0 = genes[-1]
  if $I0 == gene goto advance
record:
  push genes, gene
advance:
  inc position
  if position <= last goto each_motif
.end

.sub main :main
  .param pmc argv
  .local pmc motifs, keys
  .local string name, protein, longest_name, motif, commonest
  .local int genes, longest, most
  $I0 = argv[1]
  $P0 = box $I0
  set_global "samples", $P0
  $P0 = box 1953
  set_global "seed", $P0
  $P0 = codon_table()
  set_global "code", $P0
  $P0 = new "Hash"
  $P0["A"] = "T"
  $P0["T"] = "A"
  $P0["C"] = "G"
  $P0["G"] = "C"
  set_global "partner", $P0

  motifs = new "Hash"
  genes = 0
  longest = 0
  longest_name = ""
each_gene:
  (name, protein) = proteins()
  if name == "" goto summarise
  inc genes
  index_motifs(motifs, protein, genes)
  $I0 = length protein
  if $I0 <= longest goto each_gene
  longest = $I0
  longest_name = name
  goto each_gene

summarise:
  most = 0
  commonest = ""
  keys = iter motifs
each_motif:
  unless keys goto finish
  motif = shift keys
  $P0 = motifs[motif]
  $I0 = elements $P0
  if $I0 > most goto commoner
  if $I0 < most goto each_motif
  if motif > commonest goto each_motif
commoner:
  most = $I0
  commonest = motif
  goto each_motif
finish:
  print genes
  print " genes, the longest of "
  print longest
  print " residues on "
  say longest_name
  $I0 = elements motifs
  print $I0
  print " motifs, with "
  print commonest
  print " in "
  print most
  say " genes"
.end
