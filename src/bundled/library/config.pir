# _config() returns the read-only Hash that describes this build and its platform.

.include 'iglobals.pasm'

.sub '_config'
    $P0 = getinterp
    $P0 = $P0[.IGLOBALS_CONFIG_HASH]
    $P1 = box 1
    setprop $P0, '_ro', $P1
    .return ($P0)
.end
