<script>
  let { words } = $props();
  function harvest() {
    throw new Error("Nothing is ripe");
  }
</script>

<button onclick={(event) => (event.target.textContent = "Done")}>{words[0]}</button>
<button>{words[1]}</button>
<button onclick={harvest}>Harvest</button>
<p class="note">Closed in May</p>

<style>
  .note {
    color: #ccc;
  }
</style>
