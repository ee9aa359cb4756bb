# Perl twin of messages.pir.
use strict;
use warnings;
use FindBin;
use lib $FindBin::Bin;
use Timing qw(measure mix next_random);

sub build {
    my ($n) = @_;
    my @words = split ' ', qq{the goat ate my "hat" again and caf\x{e9} was closed so we walked home in rain};
    my @messages;
    for my $i (0 .. $n - 1) {
        my $state = next_random();
        my $author = { name => 'user' . $state % 5000, followers => $state % 700 };
        my $text = join ' ', map { $words[($state = next_random()) % 16] } 1 .. $state % 20 + 5;
        my @tags = map { 'tag' . ($state = next_random()) % 300 } 1 .. $state % 4;
        my $message = { id => $i + 1000000, author => $author, text => $text, tags => \@tags };
        $message->{place} = [$state % 90000 / 1000, $state % 90000 / 1000 / 7] if $state % 3 == 0;
        push @messages, $message;
    }
    return \@messages;
}

sub walk {
    my ($messages) = @_;
    my $check = 0;
    for my $m (@$messages) {
        $check = mix($check, $m->{id}, $m->{author}{followers}, length $m->{text}, scalar @{ $m->{tags} });
        $check = mix($check, int($m->{place}[1] * 1000000)) if $m->{place};
    }
    return $check;
}

measure(\&build, \&walk);
