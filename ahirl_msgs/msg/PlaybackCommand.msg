# Steers a replay. Sending one twice does no harm.

string PLAY="play"        # From the start again, if the replay has ended
string PAUSE="pause"
string SEEK="seek"        # Go to value, in seconds as in Playback
string EPISODE="episode"  # Go to the start of episode number value
string RATE="rate"        # Play at value times the recorded pace

string verb
float64 value
