# The revision of Parrot that Corella answers to.
.macro_const PARROT_SHA1 "472c0538637dedfe2fd0f29567d0c26bf9f38edd"
.macro_const PARROT_GIT_DESCRIBE "RELEASE_8_1_0-83-g472c053863"
