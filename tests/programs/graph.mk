# SPDX-License-Identifier: GPL-2.0-only
# A wide fan beside one long chain. The fan is over long before the chain's first link is.
PLAY = play
FAN = fan1 fan2 fan3 fan4 fan5 fan6

# The chain starts first, and the fan waits for it to get going. On PREEMPT_RT, programs that start
# together sleep on each other's locks, and the path would rightly go through the holder.
all: chain3 $(FAN)
$(FAN): ; $(PLAY) sleep=0.4 spin=$@:0.2
chain1: ; $(PLAY) spin=$@:2
nap: chain1 ; sleep 0.5
chain2: nap ; $(PLAY) spin=$@:0.4
chain3: chain2 ; $(PLAY) spin=$@:0.3
