(()=>{function r(e){return e.items.reduce((t,n)=>t+n,0)}function u(e){return r(e[0])+r(e[1])}console.log(u(JSON.parse("[{}, {}]")));})();
//# sourceMappingURL=cart.js.map
