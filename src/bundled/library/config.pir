# _config() returns the read-only Hash that describes this build and its platform.

.include 'iglobals.pasm'

.sub '_config'
    $P0 = getinterp
    $P0 = $P0[.IGLOBALS_CONFIG_HASH]
    .return ($P0)
.end
