"""The parts of the Clusters tab and of the row card. web/explaining.js draws them."""
