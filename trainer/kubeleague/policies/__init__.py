"""Networks, action distributions, and the controllers that turn what seats see into actions."""
